#include "engine/collections/search/scan_lane.h"

#include <algorithm>
#include <deque>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "engine/collections/search/scan.h"

namespace tercet {
namespace {

// A query scans in slices of about this many multiplications, and goes back to the queue after
// each. So other queries can join it, and other work gets a turn.
constexpr size_t kSliceCost = size_t{1} << 27;

size_t CostOf(const SegmentView& part) {
  return part.segment->size() * std::max<size_t>(part.segment->dimensions(), 64);
}

absl::StatusOr<bool> Fits(std::span<const SegmentView* const> parts, Device& device) {
  size_t missing = 0;
  for (const SegmentView* part : parts) {
    const Segment& segment = *part->segment;
    if (!segment.gpu_copy().IsOn(device))
      missing += segment.size() * segment.dimensions() * sizeof(float);
  }
  return HasRoom(device, missing);
}

}  // namespace

struct ScanLane::State {
  size_t dimensions;
  std::vector<const SegmentView*> parts;
  // Where each slice begins in `parts`, followed by the end of the last.
  std::vector<size_t> slices;
  std::deque<Selection> selections;
  std::vector<size_t> slices_done;
  Ranking ranking;
};

Async<absl::StatusOr<Ranking>> ScanLane::Scan(const Snapshot& snapshot,
                                              std::span<const float* const> queries, size_t k,
                                              float least, const CallContext& context) {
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
  for (const float* query : queries)
    state.selections.emplace_back(query, state.dimensions, k, least);
  state.slices_done.resize(queries.size());
  state.ranking.hits.resize(queries.size());
  // Rescoring reads its vectors from all over memory, in double precision.
  const size_t rescoring = 64 * std::min<size_t>(k + 64, snapshot.info.items + 64) *
                           std::max<size_t>(state.dimensions, 256);
  CO_ASSIGN_OR_RETURN(
      const std::vector<Execution> executions,
      co_await Queue(queries.size(), std::min(total, kSliceCost) + rescoring, context, &state));
  state.ranking.execution = *std::ranges::max_element(executions, {}, [](const Execution& one) {
    return std::pair(!one.fallback_reason.empty(), one.queue_seconds + one.compute_seconds);
  });
  co_return std::move(state.ranking);
}

absl::Status ScanLane::Run(std::span<Item> batch, Workspace& workspace) {
  const auto restart = [](Item& item) {
    StateOf<State>(item).selections[item.index].Reset();
    StateOf<State>(item).slices_done[item.index] = 0;
  };
  std::map<size_t, std::vector<Item*>> by_dimensions;
  for (Item& item : batch) by_dimensions[StateOf<State>(item).dimensions].push_back(&item);
  const bool int8 = workspace.device().info().screening == Screening::kInt8;
  for (const auto& [dimensions, items] : by_dimensions) {
    if (int8) {
      ScanSliceWithInt8(items, workspace);
    } else if (absl::Status status = ScanSliceWithTopK(items, workspace); !status.ok()) {
      std::ranges::for_each(batch, restart);
      return status;
    }
  }
  workspace.ParallelFor(batch.size(), [&](size_t begin, size_t end) {
    for (Item& item : batch.subspan(begin, end - begin)) {
      auto& state = StateOf<State>(item);
      // A query whose vectors did not fit the device starts again on the CPU pool.
      if (!int8 && item.fallback != nullptr) {
        restart(item);
        continue;
      }
      item.again = ++state.slices_done[item.index] + 1 < state.slices.size();
      if (!item.again) state.ranking.hits[item.index] = state.selections[item.index].Finish();
    }
  });
  return absl::OkStatus();
}

// The queries of one batch, grouped by the segments that they scan next.
struct ScanLane::Slice {
  Slice(size_t queries, size_t dimensions)
      : units{dimensions, std::string(queries * dimensions * sizeof(float), '\0')} {}

  void Add(size_t query, const Item& item) {
    auto& state = StateOf<State>(item);
    Selection& selection = state.selections[item.index];
    ToUnit(selection.vector(), units.dimensions, units.row(query));
    const size_t slice = state.slices_done[item.index];
    for (size_t p = state.slices[slice]; p < state.slices[slice + 1]; ++p)
      by_segment[state.parts[p]->segment.get()].push_back({&selection, state.parts[p], query});
  }

  Matrix units;
  absl::flat_hash_map<const Segment*, std::vector<SegmentQuery>> by_segment;
};

void ScanLane::ScanSliceWithInt8(std::span<Item* const> items, Workspace& workspace) {
  Slice slice(items.size(), StateOf<State>(*items[0]).dimensions);
  QueryCodes codes(items.size(), slice.units.dimensions);
  for (size_t i = 0; i < items.size(); ++i) {
    slice.Add(i, *items[i]);
    codes.Set(i, slice.units.row(i));
  }
  for (const auto& [segment, visits] : slice.by_segment)
    ScanWithInt8(*segment, visits, slice.units, codes, workspace);
}

absl::Status ScanLane::ScanSliceWithTopK(std::span<Item* const> items, Workspace& workspace) {
  Slice slice(items.size(), StateOf<State>(*items[0]).dimensions);
  absl::flat_hash_map<const State*, bool> fits;
  for (size_t i = 0; i < items.size(); ++i) {
    const auto& state = StateOf<State>(*items[i]);
    if (!fits.contains(&state)) {
      ASSIGN_OR_RETURN(fits[&state], Fits(state.parts, workspace.device()));
    }
    if (fits[&state]) {
      slice.Add(i, *items[i]);
    } else {
      items[i]->fallback = kNoRoomOnGpu;
    }
  }
  for (const auto& [segment, visits] : slice.by_segment) {
    ASSIGN_OR_RETURN(const float* resident, segment->OnGpu(workspace));
    if (resident != nullptr) {
      RETURN_IF_ERROR(ScanWithTopK(*segment, resident, visits, slice.units, workspace));
    } else {
      for (const SegmentQuery& visit : visits) items[visit.query]->fallback = kNoRoomOnGpu;
    }
  }
  return absl::OkStatus();
}

}  // namespace tercet
