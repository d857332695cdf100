#include "engine/collections/search/scan_lane.h"

#include <algorithm>
#include <deque>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "engine/collections/search/scan.h"

namespace tercet {
namespace {

// A query goes back to the queue after about this many multiplications, so that others can join it,
// and other work gets a turn.
constexpr size_t kSliceCost = size_t{1} << 27;

size_t CostOf(const Part& part) {
  return part.segment->size() * std::max<size_t>(part.segment->dimensions(), 64);
}

absl::StatusOr<bool> Fits(std::span<const Part* const> parts, Device& device) {
  size_t missing = 0;
  for (const Part* part : parts) {
    const Segment& segment = *part->segment;
    if (!segment.gpu_copy().IsOn(device))
      missing += segment.size() * segment.dimensions() * sizeof(float);
  }
  return HasRoom(device, missing);
}

}  // namespace

struct ScanLane::State {
  size_t dimensions;
  std::vector<const Part*> parts;
  std::vector<size_t> slices;  // Where each begins in `parts`, and then their end.
  std::deque<Selection> selections;
  std::vector<size_t> slices_done;
  Ranking ranking;
};

Async<absl::StatusOr<Ranking>> ScanLane::Scan(const Snapshot& snapshot,
                                              std::span<const float* const> queries, size_t k,
                                              float least, const CallContext& options) {
  State state = {snapshot.info.dimensions, {}, {0}};
  size_t cost = 0;
  size_t total = 0;
  for (const Part& part : snapshot.parts) {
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
      co_await Queue(queries.size(), std::min(total, kSliceCost) + rescoring, options, &state));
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
  for (const auto& [dimensions, items] : by_dimensions) {
    const absl::Status status = RunAlike(items, workspace);
    if (status.ok()) continue;
    std::ranges::for_each(batch, restart);
    return status;
  }
  const bool on_cpu = workspace.device().info().shares_host_memory;
  workspace.Share(batch.size(), [&](size_t begin, size_t end) {
    for (Item& item : batch.subspan(begin, end - begin)) {
      auto& state = StateOf<State>(item);
      if (!on_cpu && item.fallback != nullptr) {
        restart(item);
        continue;
      }
      item.again = ++state.slices_done[item.index] + 1 < state.slices.size();
      if (!item.again) state.ranking.hits[item.index] = state.selections[item.index].Finish();
    }
  });
  return absl::OkStatus();
}

absl::Status ScanLane::RunAlike(std::span<Item* const> items, Workspace& workspace) {
  const bool on_cpu = workspace.device().info().shares_host_memory;
  const size_t dimensions = StateOf<State>(*items[0]).dimensions;
  Matrix units = {dimensions, std::string(items.size() * dimensions * sizeof(float), '\0')};
  cpu::QueryCodes codes(on_cpu ? items.size() : 0, dimensions);
  absl::flat_hash_map<const Segment*, std::vector<Visit>> passes;
  absl::flat_hash_map<const State*, bool> fits;
  for (size_t i = 0; i < items.size(); ++i) {
    auto& state = StateOf<State>(*items[i]);
    if (!on_cpu && !fits.contains(&state)) {
      ASSIGN_OR_RETURN(fits[&state], Fits(state.parts, workspace.device()));
    }
    if (!on_cpu && !fits[&state]) {
      items[i]->fallback = kNoRoomOnGpu;
      continue;
    }
    Selection& selection = state.selections[items[i]->index];
    ToUnit(selection.vector(), dimensions, units.row(i));
    if (on_cpu) codes.Set(i, units.row(i));
    const size_t slice = state.slices_done[items[i]->index];
    for (size_t p = state.slices[slice]; p < state.slices[slice + 1]; ++p)
      passes[state.parts[p]->segment.get()].push_back({&selection, state.parts[p], i});
  }
  for (const auto& [segment, visits] : passes) {
    if (on_cpu) {
      ScanOnCpu(*segment, visits, units, codes, workspace);
      continue;
    }
    ASSIGN_OR_RETURN(const float* resident, segment->OnGpu(workspace));
    if (resident != nullptr)
      RETURN_IF_ERROR(ScanOnGpu(*segment, resident, visits, units, workspace));
    for (size_t i = 0; i < visits.size() && resident == nullptr; ++i)
      items[visits[i].query]->fallback = kNoRoomOnGpu;
  }
  return absl::OkStatus();
}

}  // namespace tercet
