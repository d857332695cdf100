#include "engine/python/parse_job.h"

#include <utility>

#include "base/error_reason.h"
#include "base/status.h"
#include "engine/python/crossover.h"
#include "engine/python/gpu_batch.h"
#include "engine/python/parse/literals.h"
#include "engine/python/parse/notebook.h"
#include "kernels/check/op_checks.h"

namespace tercet {
namespace {

using python::ParsedFile;

constexpr uint64_t kInlineCost = 4 << 10;  // Some 20 microseconds.
constexpr uint64_t kInteractiveCost = 128 << 10;

constexpr const char* kHandoffReasons[] = {
    "the file has a syntax error, which only the CPU recovers from",
    "a line nests too deeply for the GPU",
    "the file or one of its lines is too large for the GPU's batch"};

struct File {
  python::Source source;
  python::Format format;
  bool decoded = false;
  // A GPU's results, kept until the CPU pool makes the requested outputs from them.
  std::vector<python::Token> tokens;
  std::vector<python::Node> nodes;
  bool ascii_names = false;
};

struct ParseCall : ItemCall<ParsedFile> {
  using ItemCall::ItemCall;

  void Answer(uint32_t index, absl::StatusOr<ParsedFile> file) {
    results[index].status = file.status();
    if (file.ok()) results[index].value = *std::move(file);
  }

  // Decodes the file, once. If it cannot be parsed, sets the item's error and returns false.
  bool Decode(uint32_t index, const python::Limits& limits) {
    File& file = files[index];
    absl::Status& status = results[index].status;
    if (!std::exchange(file.decoded, true)) {
      const bool known =
          file.format >= python::Format::kPython && file.format <= python::Format::kIPython;
      status =
          known ? limits.Check(file.source.text.size()) : Invalid("format is not a SourceFormat");
      if (status.ok()) status = python::DecodeAs(file.format, file.source);
    }
    return status.ok();
  }

  void Finish(uint32_t index, std::span<python::Token> tokens, std::span<python::Node> nodes) {
    File& file = files[index];
    Answer(index, python::Complete(file.source, python::LineTable(file.source),
                                   {tokens, nodes, file.ascii_names}, options));
  }

  std::vector<File> files;
  python::Options options;
};

size_t BatchBytes(const Workspace& workspace) {
  return workspace.device().info().batch.parsed_bytes >> workspace.halvings();
}

ParseCall& CallOf(const Item& item) { return static_cast<ParseCall&>(*item.call); }

class CpuLane : public Lane {
 public:
  explicit CpuLane(const python::Limits& limits)
      : Lane({.operation = "parse",
              .inline_cost = kInlineCost,
              .interactive_cost = kInteractiveCost}),
        limits_(limits) {}

  uint64_t Budget(const DeviceInfo& device) const override { return device.batch.parsed_bytes; }

  absl::Status Run(std::span<Item> batch, Workspace& /*workspace*/) override {
    thread_local python::Parser parser;
    ForEachMetered(batch, [&](size_t i) {
      const Item& item = batch[i];
      ParseCall& call = CallOf(item);
      if (call.Decode(item.index, limits_))
        call.Answer(item.index, parser.Parse(call.files[item.index].source, call.options, limits_));
    });
    return absl::OkStatus();
  }

 private:
  const python::Limits limits_;
};

// Makes the outputs of files that a GPU has parsed, so that the GPU's workers stay free.
class OutputLane : public Lane {
 public:
  OutputLane() : Lane({.operation = "parse_output", .follows_up = true}) {}

  uint64_t Budget(const DeviceInfo& device) const override { return device.batch.parsed_bytes; }

  absl::Status Run(std::span<Item> batch, Workspace& /*workspace*/) override {
    ForEachMetered(batch, [&](size_t i) {
      const Item& item = batch[i];
      File& file = CallOf(item).files[item.index];
      std::vector<python::Token> tokens = std::move(file.tokens);
      std::vector<python::Node> nodes = std::move(file.nodes);
      CallOf(item).Finish(item.index, tokens, nodes);
    });
    return absl::OkStatus();
  }
};

class GpuLane : public Lane {
 public:
  GpuLane(const python::Limits& limits, Lane& cpu, Lane& output)
      : Lane({.operation = "parse", .on_device = true}),
        limits_(limits),
        cpu_(cpu),
        output_(output) {}

  uint64_t Budget(const DeviceInfo& device) const override { return device.batch.parsed_bytes; }
  uint64_t handoffs(size_t reason) const { return handoffs_[reason]; }

  absl::Status Run(std::span<Item> batch, Workspace& workspace) override {
    // The CPU pool serves this lane once the GPUs have been retired.
    if (!workspace.device().info().is_gpu()) return cpu_.Run(batch, workspace);
    const size_t budget = BatchBytes(workspace);
    std::vector<std::string_view> texts;
    std::vector<Item*> sent;
    std::vector<Item*> unfit;
    size_t cost = 0;
    for (Item& item : batch) {
      if (!CallOf(item).Decode(item.index, limits_)) continue;
      const python::Source& source = CallOf(item).files[item.index].source;
      if (source.problem || cost + python::GpuCost(source.text.size()) > budget) {
        unfit.push_back(&item);
        continue;
      }
      cost += python::GpuCost(source.text.size());
      texts.push_back(source.text);
      sent.push_back(&item);
    }
    if (!texts.empty()) {
      ASSIGN_OR_RETURN(const std::vector<python::GpuParse> parsed,
                       python::ParseOnGpu(texts, budget, workspace));
      for (size_t i = 0; i < sent.size(); ++i) Take(*sent[i], parsed[i]);
    }
    for (Item* item : unfit)
      HandOff(*item,
              CallOf(*item).files[item->index].source.problem ? Handoff::kError : Handoff::kSize);
    return absl::OkStatus();
  }

 private:
  void HandOff(Item& item, Handoff why) {
    const size_t reason = static_cast<size_t>(why) - 1;
    ++handoffs_[reason];
    item.lane = &cpu_;
    item.fallback = kHandoffReasons[reason];
  }

  void Take(Item& item, const python::GpuParse& parsed) {
    ParseCall& call = CallOf(item);
    File& file = call.files[item.index];
    if (parsed.handoff != Handoff::kNone) return HandOff(item, parsed.handoff);
    const python::HostCheck check = parsed.needs_host_check
                                        ? python::CheckTokens(file.source.text, parsed.tokens)
                                        : python::HostCheck();
    if (check.name || check.literal) return HandOff(item, Handoff::kError);
    if (absl::Status status = limits_.Check(0, parsed.tokens.size(), parsed.nodes.size());
        !status.ok())
      return call.Answer(item.index, status);
    file.ascii_names = check.ascii_names;
    if (call.options.only_errors()) return call.Finish(item.index, parsed.tokens, parsed.nodes);
    file.tokens.assign(parsed.tokens.begin(), parsed.tokens.end());
    file.nodes.assign(parsed.nodes.begin(), parsed.nodes.end());
    item.lane = &output_;
  }

  const python::Limits limits_;
  Lane& cpu_;
  Lane& output_;
  std::atomic<uint64_t> handoffs_[3] = {};
};

}  // namespace

class ParseJob::Lanes {
 public:
  explicit Lanes(const python::Limits& limits) : cpu(limits), gpu(limits, cpu, output) {}

  CpuLane cpu;
  OutputLane output;
  GpuLane gpu;
  std::atomic<size_t> waiting = 0;  // The bytes of the calls that are open.
};

ParseJob::ParseJob(ParseSettings settings)
    : settings_(settings), lanes_(std::make_unique<Lanes>(settings.limits)) {}
ParseJob::~ParseJob() = default;

MemoryNeed ParseJob::Need(const DeviceInfo& device, int halvings) const {
  const bool unused = !device.is_gpu() || settings_.device == ParseDevice::kCpu;
  return unused ? MemoryNeed() : python::GpuParseNeed(device.batch.parsed_bytes >> halvings);
}

absl::Status ParseJob::AddGpu(Workspace& workspace, int cpu_workers) {
  if (settings_.device == ParseDevice::kCpu) return absl::OkStatus();
  Device& device = workspace.device();
  absl::Status status = TryGpu(workspace, cpu_workers);
  if (settings_.device == ParseDevice::kGpu || absl::IsDeadlineExceeded(status)) return status;
  if (!status.ok()) device.DisableJob("parse", Annotate(status, device.info().id));
  if (!status.ok() || !crossover_bytes_) device.ReleaseParserStacks();
  return absl::OkStatus();
}

absl::Status ParseJob::TryGpu(Workspace& workspace, int cpu_workers) {
  OpBench bench(workspace.device(), DType::kFloat32);
  RETURN_IF_ERROR(
      Annotate(CheckParseFiles(bench, 3),
               "the parser's start-up check failed (--parse-device cpu does without it)"));
  // The first GPU that parses stands for them all.
  if (!has_gpu_ && settings_.device == ParseDevice::kAuto) {
    if (settings_.crossover_bytes > 0) {
      crossover_bytes_ = settings_.crossover_bytes;
    } else if (!workspace.device().info().simulated) {  // The simulator's timings mean nothing.
      ASSIGN_OR_RETURN(
          crossover_bytes_,
          Annotate(python::MeasureCrossover(workspace, BatchBytes(workspace), cpu_workers),
                   "cannot time the parser"));
    }
  }
  has_gpu_ = true;
  return absl::OkStatus();
}

bool ParseJob::RunsInline(size_t bytes) { return python::GpuCost(bytes + 1) <= kInlineCost; }

Async<Results<ParsedFile>> ParseJob::Run(Scheduler& scheduler, ParseRequest& request,
                                         const CallContext& context) {
  if (context.require_real_gpu && settings_.device == ParseDevice::kCpu)
    co_return WithReason(ErrorReason::kGpuRequired,
                         absl::FailedPreconditionError(
                             "options.require_real_gpu: the server has --parse-device cpu"));
  const bool forced = settings_.device == ParseDevice::kGpu || context.require_real_gpu;
  ParseCall call(request.files.size(), context);
  size_t bytes = 0;
  call.options = request.options;
  call.options.check_tree |= settings_.check_trees;
  call.files.reserve(request.files.size());
  for (ParseRequest::File& file : request.files) {
    bytes += file.bytes.size();
    call.files.push_back({{std::move(file.bytes)}, file.format});
  }
  const size_t waiting = lanes_->waiting += bytes;
  const bool on_gpu = forced || (crossover_bytes_ && waiting >= *crossover_bytes_);
  std::vector<Item> items;
  items.reserve(call.files.size());
  for (const File& file : call.files) {
    // A notebook is parsed a cell at a time, which is too little for a GPU.
    const bool fits = file.format != python::Format::kNotebook;
    // One more byte, for the newline that decoding may add.
    items.push_back({on_gpu && fits ? static_cast<Lane*>(&lanes_->gpu) : &lanes_->cpu,
                     python::GpuCost(file.source.text.size() + 1)});
  }
  Async<absl::Status> run = scheduler.Run(call, std::move(items));
  const absl::Status status = co_await run;
  lanes_->waiting -= bytes;
  CO_RETURN_IF_ERROR(status);
  co_return call.TakeResults();
}

ParseStatus ParseJob::Status() const {
  const GpuLane& gpu = lanes_->gpu;
  return {has_gpu_ && (settings_.device == ParseDevice::kGpu || crossover_bytes_),
          crossover_bytes_,
          {gpu.handoffs(0), gpu.handoffs(1), gpu.handoffs(2)}};
}

}  // namespace tercet
