// Whole collections scanned on a GPU, with one wait for all of them.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_GPU_SCAN_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_GPU_SCAN_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/collections/search/selection.h"
#include "engine/collections/snapshot.h"

namespace tercet {

// Queries that see the same rows, and so share each pass over them.
struct GpuScan {
  std::span<const SegmentView* const> parts;
  std::vector<Selection*> selections;
  std::vector<const uint16_t*> vectors;  // Each part's, on the GPU.
};

// Sets the scan's `vectors`, and uploads those that are not yet there. Returns false if they do not
// fit.
absl::StatusOr<bool> MakeResident(GpuScan& scan, Workspace& workspace);

// Offers each Selection all the items that could be among its best. It waits once, unless there are
// so many queries that they fill the staging memory.
absl::Status ScanOnGpu(std::span<const GpuScan> scans, Workspace& workspace);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_GPU_SCAN_H_
