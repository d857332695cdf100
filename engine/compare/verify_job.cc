#include "engine/compare/verify_job.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "engine/compare/compare_json.h"

namespace tercet {
namespace {

// A tensor is cut into pieces of this size. Each piece is a scheduler item, so a large tensor
// spreads over the workers and fits in staging memory.
constexpr uint64_t kPieceElements = 1 << 18;
// A piece is cut into segments of this size. A GPU compares each segment in one thread block.
constexpr uint64_t kSegmentElements = 1 << 13;
// The most staging memory that a segment takes beyond its data: its description, its findings, and
// alignment.
constexpr uint64_t kSegmentBytes = 256;
static_assert(sizeof(TensorSegment) + sizeof(Findings) + 2 * sizeof(double) <= kSegmentBytes);
constexpr uint64_t kInteractiveBytes = 128 << 10;  // Under a millisecond of work.

uint64_t SegmentCount(uint64_t elements) {
  return (elements + kSegmentElements - 1) / kSegmentElements;
}

struct Piece {
  uint32_t case_index;
  uint64_t first = 0;
  uint64_t count = 0;  // 0 if the case has no elements for the device to compare.
  Findings findings = Findings::None();
};

class VerifyCall : public Call {
 public:
  VerifyCall(VerifyRequest given, const CallContext& context)
      : Call(context), request(std::move(given)), results(request.cases.size()) {}

  // Merges the pieces of each case.
  std::vector<Result<Comparison>> TakeResults() {
    for (size_t i = 0; i < pieces.size();) {
      const Piece& first = pieces[i];
      Findings findings = Findings::None();
      for (; i < pieces.size() && pieces[i].case_index == first.case_index; ++i)
        findings.Merge(pieces[i].findings);
      Result<Comparison>& result = results[first.case_index];
      result.execution = executions()[i - 1];
      if (first.count == 0) continue;
      const VerifyCase& pair = request.cases[first.case_index];
      Report(std::get<Tensor>(pair.expected), std::get<Tensor>(pair.actual), findings,
             result.value);
    }
    return std::move(results);
  }

  const VerifyRequest request;
  std::vector<Result<Comparison>> results;
  std::vector<Piece> pieces;  // One for each item, in the order of the cases.
};

class HostLane : public Lane {
 public:
  HostLane() : Lane({.operation = "verify", .interactive_cost = kInteractiveBytes}) {}

  std::string_view Precision(const DeviceInfo& /*device*/) const override { return "fp64"; }

  uint64_t Budget(const DeviceInfo& /*device*/) const override { return 256 << 10; }

  absl::Status Run(std::span<Item> batch, Workspace& /*workspace*/) override {
    ForEachMetered(batch, [&](size_t i) {
      const Item& item = batch[i];
      auto& call = static_cast<VerifyCall&>(*item.call);
      const uint32_t index = call.pieces[item.index].case_index;
      const auto* expected = std::get_if<std::string>(&call.request.cases[index].expected);
      const auto* actual = std::get_if<std::string>(&call.request.cases[index].actual);
      if (expected == nullptr || actual == nullptr) return;  // CheckCase has answered it.
      Result<Comparison>& result = call.results[index];
      result.status = CompareJson(*expected, *actual, call.request.rule, result.value);
    });
    return absl::OkStatus();
  }
};

class DeviceLane : public Lane {
 public:
  DeviceLane()
      : Lane({.operation = "verify", .on_device = true, .interactive_cost = kInteractiveBytes}) {}

  std::string_view Precision(const DeviceInfo& /*device*/) const override { return "fp64"; }

  uint64_t Budget(const DeviceInfo& device) const override { return device.batch.compared_bytes; }

  absl::Status Run(std::span<Item> batch, Workspace& workspace) override {
    uint64_t count = 0;
    uint64_t bytes = 0;
    for (const Item& item : batch) {
      count += SegmentCount(PieceOf(item).count);
      const VerifyCase& pair = CaseOf(item);
      bytes += workspace.StagingFor(DataOf(pair.expected, PieceOf(item))) +
               workspace.StagingFor(DataOf(pair.actual, PieceOf(item)));
    }
    RETURN_IF_ERROR(workspace.Begin({MemoryNeed::Arrays(2, bytes + count * kSegmentBytes), 0}));
    const Staged<TensorSegment> segments = workspace.Stage<TensorSegment>(count);
    for (TensorSegment* next = segments.host; const Item& item : batch)
      next = StagePiece(item, workspace, next);
    workspace.Upload();
    const Staged<Findings> findings = workspace.Stage<Findings>(count);
    workspace.Enqueue(CompareTensors{segments.device, static_cast<int>(count), findings.device});
    RETURN_IF_ERROR(workspace.Finish());
    for (const Findings* next = findings.host; const Item& item : batch) {
      Piece& piece = PieceOf(item);
      for (uint64_t i = 0; i < SegmentCount(piece.count); ++i) piece.findings.Merge(*next++);
    }
    return absl::OkStatus();
  }

 private:
  static Piece& PieceOf(const Item& item) {
    return static_cast<VerifyCall&>(*item.call).pieces[item.index];
  }

  static const VerifyCase& CaseOf(const Item& item) {
    return static_cast<VerifyCall&>(*item.call).request.cases[PieceOf(item).case_index];
  }
  static std::string_view DataOf(const Output& output, const Piece& piece) {
    const auto& tensor = std::get<Tensor>(output);
    const size_t size = SizeOf(tensor.type);
    return std::string_view(tensor.data).substr(piece.first * size, piece.count * size);
  }

  // Writes the piece's segments from `next` on, and returns their end.
  static TensorSegment* StagePiece(const Item& item, Workspace& workspace, TensorSegment* next) {
    const auto& call = static_cast<const VerifyCall&>(*item.call);
    const Piece& piece = PieceOf(item);
    const VerifyCase& pair = CaseOf(item);
    const auto& expected = std::get<Tensor>(pair.expected);
    const auto& actual = std::get<Tensor>(pair.actual);
    const char* left = workspace.StageInput(DataOf(pair.expected, piece), sizeof(double));
    const char* right = workspace.StageInput(DataOf(pair.actual, piece), sizeof(double));
    for (uint64_t at = 0; at < piece.count; at += kSegmentElements) {
      *next++ = {left + at * SizeOf(expected.type),
                 right + at * SizeOf(actual.type),
                 expected.type,
                 actual.type,
                 static_cast<uint32_t>(std::min(kSegmentElements, piece.count - at)),
                 piece.first + at,
                 call.results[piece.case_index].value.rule.tolerance};
    }
    return next;
  }
};

// Makes the checks that need not read the data. Returns how many elements the device must compare.
absl::StatusOr<uint64_t> CheckCase(const VerifyCase& pair, const RuleOptions& options,
                                   Comparison& comparison) {
  if (pair.expected.index() == 0) return Invalid("expected has neither tensor nor json");
  if (pair.actual.index() == 0) return Invalid("actual has neither tensor nor json");
  if (pair.expected.index() != pair.actual.index())
    return Invalid("expected and actual must both be tensor, or both json");
  const auto* expected = std::get_if<Tensor>(&pair.expected);
  if (expected == nullptr) return 0;
  const auto& actual = std::get<Tensor>(pair.actual);
  RETURN_IF_ERROR(Annotate(Validate(*expected), "expected.tensor"));
  RETURN_IF_ERROR(Annotate(Validate(actual), "actual.tensor"));
  const PathStep name = {PathStep::kKey, 0, pair.name};
  const PathTolerance* root = FindTolerance(options, {}, comparison.used_tolerances);
  const PathTolerance* own = FindTolerance(options, {&name, 1}, comparison.used_tolerances);
  comparison.rule = ResolveRule(options, expected->type, actual.type, own != nullptr ? own : root);
  comparison.first = FormMismatch(*expected, actual, comparison.rule);
  comparison.mismatches = comparison.first ? 1 : 0;
  return comparison.first ? 0 : expected->count();
}

uint64_t ByteSize(const Output& output) {
  if (const auto* tensor = std::get_if<Tensor>(&output)) return tensor->data.size();
  const auto* json = std::get_if<std::string>(&output);
  return json != nullptr ? json->size() : 0;
}

}  // namespace

VerifyJob::VerifyJob()
    : host_lane_(std::make_unique<HostLane>()), device_lane_(std::make_unique<DeviceLane>()) {}

MemoryNeed VerifyJob::Need(const DeviceInfo& device, int halvings) {
  return {MemoryNeed::Arrays(2, device.batch.compared_bytes >> halvings), 0};
}

Async<Results<Comparison>> VerifyJob::Run(Scheduler& scheduler, VerifyRequest& request,
                                          const CallContext& context) {
  CO_RETURN_IF_ERROR(Annotate(Validate(request.rule), "options"));
  IndexTolerances(request.rule);
  VerifyCall call(std::move(request), context);
  std::vector<Item> items;
  for (uint32_t i = 0; i < call.request.cases.size(); ++i) {
    const VerifyCase& pair = call.request.cases[i];
    const uint64_t size = ByteSize(pair.expected) + ByteSize(pair.actual);
    const absl::StatusOr<uint64_t> screened =
        CheckCase(pair, call.request.rule, call.results[i].value);
    call.results[i].status = screened.status();
    const uint64_t elements = screened.value_or(0);
    if (elements == 0) {
      call.pieces.push_back({i});
      items.push_back({host_lane_.get(), size + 64});
    }
    for (uint64_t first = 0; first < elements; first += kPieceElements) {
      const uint64_t count = std::min(kPieceElements, elements - first);
      call.pieces.push_back({i, first, count});
      items.push_back({device_lane_.get(),
                       count * (size / elements) + SegmentCount(count) * kSegmentBytes,
                       {.bus_bound = true}});
    }
  }
  Async<absl::Status> run = scheduler.Run(call, std::move(items));
  CO_RETURN_IF_ERROR(co_await run);
  co_return call.TakeResults();
}

}  // namespace tercet
