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
  std::vector<std::vector<Hit>> hits;  // For each query.
  Execution execution;
};

class ScanLane : public StepLane {
 public:
  explicit ScanLane(Scheduler& scheduler)
      : StepLane(scheduler, {.operation = "search", .on_device = true}) {}

  // Each query's best `k` of those whose cosine is at least `least`.
  Async<absl::StatusOr<Ranking>> Scan(const Snapshot& snapshot,
                                      std::span<const float* const> queries, size_t k, float least,
                                      const CallContext& options);

  // In multiplications: some tens of milliseconds.
  uint64_t Budget(const DeviceInfo& device) const override {
    return uint64_t{1} << (device.shares_host_memory ? 33 : 37);
  }
  bool TakesHelp() const override { return true; }
  absl::Status Run(std::span<Item> batch, Workspace& workspace) override;

 private:
  struct State;

  static absl::Status RunAlike(std::span<Item* const> items, Workspace& workspace);
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_LANE_H_
