#include "engine/embed/embed_job.h"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/error_reason.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/models/load_model.h"

namespace tercet {
namespace {

struct TokenizeCall : ItemCall<Tokenization> {
  using ItemCall::ItemCall;
  TokenizeRequest request;
};

// What an input costs beyond its bytes.
constexpr size_t kItemCost = 16;

bool AllFinite(std::span<const float> values) {
  int bad = 0;  // With no early exit, the loop is vectorised.
  for (const float x : values) bad |= std::isfinite(x) ? 0 : 1;
  return bad == 0;
}

size_t TokenBudget(const Model& model, const DeviceInfo& device) {
  return device.batch.*model.batching().budget;
}

}  // namespace

class EmbedJob::Encode : public Lane {
 public:
  Encode(EmbedJob& job, bool mock)
      : Lane({.operation = "embed", .on_device = true, .mock = mock}), job_(job) {}

  uint64_t Budget(const DeviceInfo& device) const override {
    return TokenBudget(*job_.model_, device);
  }

  std::string_view Precision(const DeviceInfo& device) const override {
    DType type = job_.TypeOn(device);
    if (type == DType::kFloat32) type = job_.model_->info().matrix_type;
    if (type == DType::kFloat32 || type == DType::kInt8)
      return type == DType::kInt8 ? "int8" : "fp32";
    return type == DType::kFloat16 ? "fp16" : "bf16";
  }

  bool TakesHelp() const override { return job_.model_->batching().compute_bound; }

  absl::Status Run(std::span<Item> batch, Workspace& workspace) override {
    const Model& model = *job_.model_;
    const DType type = job_.TypeOn(workspace.device().info());
    RETURN_IF_ERROR(job_.model_->weights().StatusOn(workspace.device()));
    std::vector<Sequence> sequences;
    std::vector<size_t> ends;  // Where each item's sequences end.
    for (const Item& item : batch) {
      static_cast<EmbedCall&>(*item.call).AddNextWindows(item.index, sequences);
      ends.push_back(sequences.size());
    }
    size_t tokens = 0;
    for (const Sequence& sequence : sequences) tokens += sequence.ids.size();
    RETURN_IF_ERROR(
        workspace.Begin(model.Need(tokens, sequences.size(), workspace.device().info(), type)));
    const float* vectors = model.Enqueue(sequences, tokens, type, workspace);
    RETURN_IF_ERROR(workspace.Finish());
    const size_t width = model.info().dimensions;
    for (size_t i = 0, first = 0; i < batch.size(); first = ends[i++]) {
      Item& item = batch[i];
      auto& call = static_cast<EmbedCall&>(*item.call);
      const auto own = std::span(sequences).subspan(first, ends[i] - first);
      if (AllFinite({vectors + first * width, own.size() * width})) {
        item.again = !call.Accept(item.index, own, vectors + first * width, model.info());
        if (item.again) item.cost = call.NextCost(item.index, model);
      } else if (type != DType::kFloat32) {
        item.fallback = "the result was not finite in half precision";
      } else {
        call.results[item.index].status =
            absl::InternalError("the model gave NaN or infinity for this input");
      }
    }
    return absl::OkStatus();
  }

 private:
  EmbedJob& job_;
};

// A lane that runs the model's tokenizer on the host.
class EmbedJob::TextLane : public Lane {
 public:
  TextLane(EmbedJob& job, bool mock) : Lane({.operation = "tokenize", .mock = mock}), job_(job) {}

  // In bytes: under a millisecond of work.
  uint64_t Budget(const DeviceInfo& /*device*/) const override { return 64 << 10; }

  absl::Status Run(std::span<Item> batch, Workspace& /*workspace*/) override {
    if (const absl::Status status = job_.Load(); !status.ok())
      return absl::FailedPreconditionError(status.message());
    ForEachMetered(batch, [&](size_t i) {
      // Prefetch the next text, which has long left the cache of the thread that read it.
      const std::string_view next = i + 1 < batch.size() ? TextOf(batch[i + 1]) : "";
      for (size_t at = 0; at < std::min<size_t>(next.size(), 2048); at += 64)
        __builtin_prefetch(&next[at], 0, 2);
      RunItem(batch[i], *job_.model_);
    });
    return absl::OkStatus();
  }

 protected:
  virtual std::string_view TextOf(const Item& item) const = 0;
  virtual void RunItem(Item& item, const Model& model) = 0;

  EmbedJob& job_;
};

class EmbedJob::Prepare : public TextLane {
 public:
  using TextLane::TextLane;

 private:
  std::string_view TextOf(const Item& item) const override {
    return static_cast<EmbedCall&>(*item.call).TextOf(item.index);
  }

  void RunItem(Item& item, const Model& model) override {
    auto& call = static_cast<EmbedCall&>(*item.call);
    if (!call.Prepare(item.index, model)) return;
    item.lane = job_.encode_.get();
    item.cost = call.NextCost(item.index, model);
  }
};

class EmbedJob::Tokenize : public TextLane {
 public:
  using TextLane::TextLane;

 private:
  std::string_view TextOf(const Item& item) const override {
    return static_cast<TokenizeCall&>(*item.call).request.texts[item.index];
  }

  void RunItem(Item& item, const Model& model) override {
    auto& call = static_cast<TokenizeCall&>(*item.call);
    absl::StatusOr<Tokenization> tokens = TokenizeText(model, call.request, TextOf(item));
    call.results[item.index].status = tokens.status();
    if (tokens.ok()) call.results[item.index].value = *std::move(tokens);
  }
};

EmbedJob::EmbedJob(std::string spec, HubOptions hub, DType gpu_type, DType matrix_type)
    : spec_(std::move(spec)),
      name_(ModelName(spec_)),
      hub_(std::move(hub)),
      gpu_type_(gpu_type),
      matrix_type_(matrix_type),
      prepare_(std::make_unique<Prepare>(*this, IsMock(spec_))),
      tokenize_(std::make_unique<Tokenize>(*this, IsMock(spec_))),
      encode_(std::make_unique<Encode>(*this, IsMock(spec_))) {}

EmbedJob::~EmbedJob() = default;

absl::Status EmbedJob::Load() {
  std::call_once(once_, [this] { Reload().IgnoreError(); });
  return loaded_ ? absl::OkStatus() : status().error;
}

absl::Status EmbedJob::Reload() {
  const Uninterrupted shared;
  const std::lock_guard loading(loading_);
  if (loaded_) return absl::OkStatus();
  auto model = Annotate(LoadModel(spec_, hub_, matrix_type_), Cat("cannot load the model ", name_));
  const absl::Status status = model.status();
  if (model.ok()) {
    model_ = *std::move(model);
    // If a copy fails, the GPU's first batch reports it.
    for (Device* gpu : waiting_gpus_)
      model_->weights().CopyTo(*gpu, TypeOn(gpu->info())).IgnoreError();
  }
  malloc_trim(0);  // Loading leaves megabytes of freed buffers.
  const std::lock_guard lock(failure_mutex_);
  loaded_ = model_ != nullptr;
  return failure_ = status;
}

ModelStatus EmbedJob::status() const {
  const std::lock_guard lock(failure_mutex_);
  return {name_,   loaded_, failure_, loaded_ ? model_->info() : ModelInfo(), Implementation::kReal,
          aliases_};
}

absl::Status EmbedJob::AddGpu(Device& gpu) {
  if (!loaded_) waiting_gpus_.push_back(&gpu);
  return model_ != nullptr ? model_->weights().CopyTo(gpu, TypeOn(gpu.info())) : absl::OkStatus();
}

absl::Status EmbedJob::WarmUp(Workspace& workspace) const {
  if (model_ == nullptr) return absl::OkStatus();
  const DeviceInfo& device = workspace.device().info();
  const size_t least = model_->batching().min_cost;
  const size_t most =
      device.simulated ? least : TokenBudget(*model_, device) >> workspace.halvings();
  const std::vector<int32_t> ids(std::min<size_t>(model_->info().max_tokens, 256));
  for (size_t tokens = least; tokens <= most; tokens *= 2) {
    std::vector<Sequence> sequences;
    for (size_t left = tokens; left > 0; left -= sequences.back().ids.size())
      sequences.push_back({std::span(ids).first(std::min(left, ids.size())), 0});
    RETURN_IF_ERROR(
        workspace.Begin(model_->Need(tokens, sequences.size(), device, TypeOn(device))));
    model_->Enqueue(sequences, tokens, TypeOn(device), workspace);
    RETURN_IF_ERROR(workspace.Finish());
  }
  return absl::OkStatus();
}

DType EmbedJob::TypeOn(const DeviceInfo& device) const {
  return device.half_precision && model_->batching().compute_bound ? gpu_type_ : DType::kFloat32;
}

MemoryNeed EmbedJob::Need(const DeviceInfo& device, int halvings) const {
  if (model_ == nullptr) return {};
  const Model::Batching batching = model_->batching();
  const size_t budget = TokenBudget(*model_, device) >> halvings;
  // A sequence that is longer than the budget runs alone. Room for it is reserved now where that
  // costs nothing.
  const size_t tokens = device.lazy_allocation && batching.compute_bound
                            ? std::max(budget, model_->info().max_tokens)
                            : budget;
  return model_->Need(tokens, budget / batching.min_cost, device, TypeOn(device));
}

Async<Results<Embedding>> EmbedJob::Run(Scheduler& scheduler, EmbedRequest& request,
                                        const CallContext& context) {
  const size_t shared_bytes =
      request.prompt.text.value_or("").size() + request.query.value_or("").size();
  std::vector<Item> items;
  for (const auto& input : request.inputs) {
    const auto* text = std::get_if<std::string>(&input);
    const auto* ids = std::get_if<std::vector<int32_t>>(&input);
    const size_t size =
        text != nullptr ? text->size() : (ids != nullptr ? ids->size() * sizeof(int32_t) : 0);
    items.push_back({prepare_.get(), size + kItemCost + shared_bytes});
  }
  const bool is_query = request.IsQuery();
  EmbedCall call(std::move(request), context);
  if (is_query) call.PreferInteractive();
  Async<absl::Status> run = scheduler.Run(call, std::move(items));
  CO_RETURN_IF_ERROR(co_await run);
  CO_RETURN_IF_ERROR(call.options_status());
  co_return call.TakeResults();
}

Async<Results<Tokenization>> EmbedJob::Run(Scheduler& scheduler, TokenizeRequest& request,
                                           const CallContext& context) {
  std::vector<Item> items;
  items.reserve(request.texts.size());
  for (const std::string& text : request.texts)
    items.push_back({tokenize_.get(), text.size() + kItemCost});
  TokenizeCall call(items.size(), context);
  call.request = std::move(request);
  Async<absl::Status> run = scheduler.Run(call, std::move(items));
  CO_RETURN_IF_ERROR(co_await run);
  co_return call.TakeResults();
}

absl::StatusOr<EmbedJob*> FindModel(const EmbedJobs& models, const std::string& name) {
  if (models.empty())
    return WithReason(
        ErrorReason::kModelNotServed,
        absl::FailedPreconditionError("the server has no model: it was started with --model none"));
  for (const auto& model : models) {
    if (name.empty() || model->IsCalled(name)) return model.get();
  }
  const auto list = [](std::string* out, const auto& model) { out->append(model->status().name); };
  return WithReason(ErrorReason::kModelNotServed,
                    absl::NotFoundError(Cat("the model '", Utf8Prefix(name, 200),
                                            "' is not served; the server has ",
                                            absl::StrJoin(models, ", ", list))));
}

}  // namespace tercet
