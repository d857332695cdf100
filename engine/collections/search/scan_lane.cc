#include "engine/collections/search/scan_lane.h"

#include <algorithm>
#include <deque>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "engine/collections/search/gpu_scan.h"
#include "engine/collections/search/scan.h"

namespace tercet {
namespace {

// On the CPU, a query scans in slices of about this many multiplications, and goes back to the
// queue after each. So other queries can join it, and other work gets a turn.
constexpr size_t kSliceCost = size_t{1} << 27;

// A call's queries run in groups that take at most this much memory.
constexpr size_t kGroupBytes = 32 << 20;

size_t CostOf(const SegmentView& part) {
  return part.segment->size() * std::max<size_t>(part.segment->dimensions(), 64);
}

}  // namespace

struct ScanLane::State {
  size_t dimensions;
  std::vector<const SegmentView*> parts;
  // Where each slice begins in `parts`, followed by the end of the last.
  std::vector<size_t> slices;
  std::deque<Selection> selections;
  std::vector<size_t> slices_done;
  std::span<std::vector<Hit>> hits;
};

Async<absl::StatusOr<Ranking>> ScanLane::Scan(const Snapshot& snapshot,
                                              std::span<const float* const> queries, size_t k,
                                              float least, const CallContext& context,
                                              bool bus_bound) {
  State state = {snapshot.info.dimensions, {}, {0}};
  size_t cost = 0;
  size_t total = 0;
  for (const SegmentView& part : snapshot.parts) {
    if (part.count == 0) continue;
    if (cost >= kSliceCost) state.slices.push_back(state.parts.size());
    cost = (cost >= kSliceCost ? 0 : cost) + CostOf(part);
    total += CostOf(part);
    state.parts.push_back(&part);
  }
  state.slices.push_back(state.parts.size());
  // Rescoring reads its vectors from all over memory, in double precision.
  const size_t rescoring = 64 * std::min<size_t>(k + 64, snapshot.info.items + 64) *
                           std::max<size_t>(state.dimensions, 256);
  const Affinity affinity = {.bus_bound = bus_bound};
  const size_t patience =
      std::clamp<size_t>((1 << 18) / (queries.size() + 1), 128, Selection::kMostPatience);
  const size_t each = Selection::Bytes(std::min<size_t>(k, snapshot.info.items), patience);
  const Pieces groups = {queries.size(), std::max<size_t>(kGroupBytes / each, 1)};
  const size_t charge = std::min(queries.size() * each, std::max(kGroupBytes, each));
  CO_RETURN_IF_ERROR(context.Charge(charge));
  Ranking ranking;
  ranking.hits.resize(queries.size());
  for (size_t g = 0; g < groups.number(); ++g) {
    const Range group = groups[g];
    state.selections.clear();
    for (const float* query : queries.subspan(group.begin, group.size()))
      state.selections.emplace_back(query, state.dimensions, k, least, patience);
    state.slices_done.assign(group.size(), 0);
    state.hits = std::span(ranking.hits).subspan(group.begin);
    CO_ASSIGN_OR_RETURN(const std::vector<Execution> executions,
                        co_await Queue(group.size(), std::min(total, kSliceCost) + rescoring,
                                       context, &state, affinity));
    const Execution& last = *std::ranges::max_element(executions, {}, [](const Execution& one) {
      return std::pair(!one.fallback_reason.empty(), one.queue_seconds + one.compute_seconds);
    });
    AddExecution(last, ranking.execution);
  }
  context.Refund(charge);
  co_return ranking;
}

absl::Status ScanLane::Run(std::span<Item> batch, Workspace& workspace) {
  const bool in_slices = workspace.device().info().screening == Screening::kInt8;
  if (in_slices) {
    std::map<size_t, std::vector<Item*>> by_dimensions;
    for (Item& item : batch) by_dimensions[StateOf<State>(item).dimensions].push_back(&item);
    for (const auto& [dimensions, items] : by_dimensions) ScanSlice(items, workspace);
  } else if (absl::Status status = ScanWhole(batch, workspace); !status.ok()) {
    for (const Item& item : batch) StateOf<State>(item).selections[item.index].Reset();
    return status;
  }
  workspace.ParallelFor(batch.size(), [&](size_t begin, size_t end) {
    for (Item& item : batch.subspan(begin, end - begin)) {
      if (!in_slices && item.fallback != nullptr) continue;
      if (const auto& cancelled = item.call->context().cancelled;
          cancelled != nullptr && *cancelled) {
        item.failure = absl::CancelledError("the call was cancelled");
        continue;
      }
      auto& state = StateOf<State>(item);
      item.again = in_slices && ++state.slices_done[item.index] + 1 < state.slices.size();
      if (!item.again) state.hits[item.index] = state.selections[item.index].Finish();
    }
  });
  return absl::OkStatus();
}

void ScanLane::ScanSlice(std::span<Item* const> items, Workspace& workspace) {
  const size_t dimensions = StateOf<State>(*items[0]).dimensions;
  Matrix units = {dimensions, std::string(items.size() * dimensions * sizeof(float), '\0')};
  QueryCodes codes(items.size(), dimensions);
  absl::flat_hash_map<const Segment*, std::vector<SegmentQuery>> by_segment;
  for (size_t i = 0; i < items.size(); ++i) {
    auto& state = StateOf<State>(*items[i]);
    Selection& selection = state.selections[items[i]->index];
    ToUnit(selection.vector(), dimensions, units.row(i));
    codes.Set(i, units.row(i));
    const size_t slice = state.slices_done[items[i]->index];
    for (size_t p = state.slices[slice]; p < state.slices[slice + 1]; ++p)
      by_segment[state.parts[p]->segment.get()].push_back(
          {&selection, state.parts[p], i, items[i]->call->context().cancelled.get()});
  }
  for (const auto& [segment, visits] : by_segment)
    ScanWithInt8(*segment, visits, units, codes, workspace);
}

absl::Status ScanLane::ScanWhole(std::span<Item> batch, Workspace& workspace) {
  absl::flat_hash_map<State*, std::vector<Item*>> by_call;
  for (Item& item : batch) by_call[&StateOf<State>(item)].push_back(&item);
  const auto same_rows = [](const SegmentView* a, const SegmentView* b) {
    return a->segment == b->segment && a->hidden == b->hidden;
  };
  std::vector<GpuScan> scans;
  for (const auto& [state, items] : by_call) {
    const std::span<const SegmentView* const> parts = state->parts;
    auto scan = std::ranges::find_if(
        scans, [&](const GpuScan& one) { return std::ranges::equal(one.parts, parts, same_rows); });
    if (scan == scans.end()) {
      GpuScan added = {parts};
      ASSIGN_OR_RETURN(const bool fits, MakeResident(added, workspace));
      if (!fits) {
        for (Item* item : items) item->fallback = kNoRoomOnGpu;
        continue;
      }
      scan = scans.insert(scans.end(), std::move(added));
    }
    for (const Item* item : items) scan->selections.push_back(&state->selections[item->index]);
  }
  return ScanOnGpu(scans, workspace);
}

}  // namespace tercet
