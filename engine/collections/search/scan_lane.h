// Exact search by cosine. Queries that wait together, from any calls, share each pass over a
// segment.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_LANE_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_LANE_H_

#include <span>
#include <vector>

#include "engine/collections/search/selection.h"
#include "engine/collections/snapshot.h"
#include "engine/runtime/steps.h"

namespace tercet {

struct Ranking {
  std::vector<std::vector<Hit>> hits;  // A list for each query.
  Execution execution;
};

class ScanLane : public StepLane {
 public:
  explicit ScanLane(Scheduler& scheduler)
      : StepLane(scheduler, {.operation = "search", .on_device = true}) {}

  // Finds each query's best `k` items among those whose cosine is at least `least`.
  Async<absl::StatusOr<Ranking>> Scan(const Snapshot& snapshot,
                                      std::span<const float* const> queries, size_t k, float least,
                                      const CallContext& context, bool bus_bound = false);

  uint64_t Budget(const DeviceInfo& device) const override {
    return device.batch.screened_multiplications;
  }
  bool TakesHelp() const override { return true; }
  absl::Status Run(std::span<Item> batch, Workspace& workspace) override;

 private:
  struct State;

  // Scans the next slice for each of `items`, which all have the same dimensions.
  static void ScanSlice(std::span<Item* const> items, Workspace& workspace);
  // Scans all the slices. It sets the `fallback` of an item whose vectors do not fit.
  static absl::Status ScanWhole(std::span<Item> batch, Workspace& workspace);
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_LANE_H_
