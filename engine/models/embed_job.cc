#include "engine/models/embed_job.h"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/status.h"
#include "base/utf8.h"
#include "engine/models/load_model.h"

namespace tercet {
namespace {

struct EmbedCall : ItemCall<Embedding> {
  using ItemCall::ItemCall;
  EmbedRequest request;
  std::vector<Sequence> sequences;
};

absl::StatusOr<Sequence> ToSequence(const Model& model,
                                    decltype(EmbedRequest::inputs)::value_type input) {
  if (const auto* text = std::get_if<std::string>(&input)) {
    const size_t bad = FindInvalidUtf8(*text);
    if (bad != std::string_view::npos) return Invalid("text is not UTF-8 at byte ", bad);
    return model.Tokenize(*text);
  }
  auto* ids = std::get_if<std::vector<int32_t>>(&input);
  if (ids == nullptr) return Invalid("the input has neither text nor token_ids");
  // Kernels trust their indices.
  const int count = model.info().vocabulary_size;
  const auto bad = std::ranges::find_if(*ids, [&](int32_t id) { return id < 0 || id >= count; });
  if (bad != ids->end()) {
    return Invalid("token_ids[", bad - ids->begin(), "] is ", *bad,
                   ", outside the model's vocabulary of 0 to ", count - 1);
  }
  return model.Accept(std::move(*ids));
}

size_t TokenBudget(const Model& model, const DeviceInfo& device) {
  return device.shares_host_memory ? model.batching().cpu_budget : model.batching().gpu_budget;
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
    const DType type = job_.TypeOn(device);
    if (type == DType::kFloat32) return "fp32";
    return type == DType::kFloat16 ? "fp16" : "bf16";
  }

  absl::Status Run(std::span<Item> batch, Workspace& workspace) override {
    const Model& model = *job_.model_;
    const DType type = job_.TypeOn(workspace.device().info());
    if (!workspace.device().info().shares_host_memory) RETURN_IF_ERROR(job_.copy_status_);
    std::vector<const Sequence*> sequences;
    size_t tokens = 0;
    for (const Item& item : batch) {
      sequences.push_back(&static_cast<EmbedCall&>(*item.call).sequences[item.index]);
      tokens += sequences.back()->ids.size();
    }
    RETURN_IF_ERROR(workspace.Begin(model.Need(tokens, sequences.size(), type)));
    const float* vector = model.Enqueue(sequences, tokens, type, workspace);
    RETURN_IF_ERROR(workspace.Finish());
    const int dimensions = model.info().dimensions;
    for (Item& item : batch) {
      auto& call = static_cast<EmbedCall&>(*item.call);
      Sequence& sequence = call.sequences[item.index];
      Result<Embedding>& result = call.results[item.index];
      if (std::all_of(vector, vector + dimensions, [](float x) { return std::isfinite(x); })) {
        result.value = {
            {reinterpret_cast<const char*>(vector), dimensions * sizeof(float)},
            static_cast<int>(sequence.ids.size()),
            sequence.truncated,
            call.request.return_token_ids ? std::move(sequence.ids) : std::vector<int32_t>()};
      } else if (type != DType::kFloat32) {
        item.fallback = "the result was not finite in half precision";
      } else {
        result.status = absl::InternalError("the model gave NaN or infinity for this input");
      }
      vector += dimensions;
    }
    return absl::OkStatus();
  }

 private:
  EmbedJob& job_;
};

class EmbedJob::Tokenize : public Lane {
 public:
  Tokenize(EmbedJob& job, bool mock) : Lane({.operation = "tokenize", .mock = mock}), job_(job) {}

  // In bytes: about a millisecond of work.
  uint64_t Budget(const DeviceInfo& /*device*/) const override { return 64 << 10; }

  absl::Status Run(std::span<Item> batch, Workspace& /*workspace*/) override {
    if (const absl::Status status = job_.Load(); !status.ok())
      return absl::FailedPreconditionError(status.message());
    for (Item& item : batch) {
      auto& call = static_cast<EmbedCall&>(*item.call);
      absl::StatusOr<Sequence> sequence =
          ToSequence(*job_.model_, std::move(call.request.inputs[item.index]));
      if (!sequence.ok()) {
        call.results[item.index].status = sequence.status();
        continue;
      }
      item.lane = job_.encode_.get();
      item.cost = std::max(sequence->ids.size(), job_.model_->batching().least_cost);
      call.sequences[item.index] = *std::move(sequence);
    }
    return absl::OkStatus();
  }

 private:
  EmbedJob& job_;
};

EmbedJob::EmbedJob(std::string spec, HubOptions hub, DType gpu_type)
    : spec_(std::move(spec)),
      name_(ModelName(spec_)),
      hub_(std::move(hub)),
      gpu_type_(gpu_type),
      tokenize_(std::make_unique<Tokenize>(*this, IsMock(spec_))),
      encode_(std::make_unique<Encode>(*this, IsMock(spec_))) {}

EmbedJob::~EmbedJob() = default;

absl::Status EmbedJob::Load() {
  std::call_once(once_, [this] {
    auto model = Annotate(LoadModel(spec_, hub_), Cat("cannot load the model ", name_));
    load_status_ = model.status();
    if (model.ok()) model_ = *std::move(model);
    for (Device* gpu : waiting_gpus_) {
      if (model_ != nullptr)
        copy_status_.Update(model_->weights().CopyTo(*gpu, TypeOn(gpu->info())));
    }
    malloc_trim(0);  // Loading leaves megabytes of freed buffers.
    tried_ = true;
  });
  return load_status_;
}

ModelStatus EmbedJob::status() const {
  if (!tried_) return {name_, false, {}, {}};
  return {name_, model_ != nullptr, load_status_, model_ != nullptr ? model_->info() : ModelInfo()};
}

absl::Status EmbedJob::AddGpu(Device& gpu) {
  if (!tried_) waiting_gpus_.push_back(&gpu);
  return model_ != nullptr ? model_->weights().CopyTo(gpu, TypeOn(gpu.info())) : absl::OkStatus();
}

DType EmbedJob::TypeOn(const DeviceInfo& device) const {
  return device.shares_host_memory || !model_->batching().half_precision ? DType::kFloat32
                                                                         : gpu_type_;
}

MemoryNeed EmbedJob::Need(const DeviceInfo& device, int halvings) const {
  if (model_ == nullptr) return {};
  const size_t tokens = TokenBudget(*model_, device) >> halvings;
  return model_->Need(tokens, tokens / model_->batching().least_cost, TypeOn(device));
}

void EmbedJob::Submit(Scheduler& scheduler, EmbedRequest request, CallOptions options,
                      Done<Embedding> done) {
  std::vector<Item> items;
  size_t bytes = 0;
  for (const auto& input : request.inputs) {
    const auto* text = std::get_if<std::string>(&input);
    const auto* ids = std::get_if<std::vector<int32_t>>(&input);
    const size_t size =
        text != nullptr ? text->size() : (ids != nullptr ? ids->size() * sizeof(int32_t) : 0);
    items.push_back({tokenize_.get(), size + 16});
    bytes += size;
  }
  auto call = std::make_unique<EmbedCall>(items.size(), std::move(options), std::move(done));
  call->request = std::move(request);
  call->sequences.resize(items.size());
  scheduler.Submit("embed", std::move(call), bytes, std::move(items));
}

}  // namespace tercet
