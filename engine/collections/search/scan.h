// One pass over a segment's vectors, for many queries.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_H_

#include <span>

#include "engine/collections/search/selection.h"
#include "engine/collections/snapshot.h"

namespace tercet {

struct Visit {
  Selection* selection;
  const Part* part;  // What this query may see of the segment.
  size_t query;      // Its row of the batch's unit vectors and codes.
};

// Each offers the selections all that could be among their best.
void ScanOnCpu(const Segment& segment, std::span<const Visit> visits, const Matrix& units,
               const cpu::QueryCodes& codes, Workspace& workspace);
absl::Status ScanOnGpu(const Segment& segment, const float* resident, std::span<const Visit> visits,
                       const Matrix& units, Workspace& workspace);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_H_
