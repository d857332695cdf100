// One pass over a segment's vectors on the CPU, for many queries.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_H_

#include <atomic>
#include <span>

#include "engine/collections/search/selection.h"
#include "engine/collections/snapshot.h"
#include "kernels/screen.h"

namespace tercet {

struct SegmentQuery {
  Selection* selection;
  const SegmentView* part;  // The rows of the segment that this query may see.
  size_t query;             // Its row of the batch's unit vectors and codes.
  const std::atomic<bool>*
      cancelled;  // May be null. Once it is set, the selection is left incomplete.
};

// Offers every query's Selection all the items that could be among its best. `units` holds the
// queries' unit vectors.
void ScanWithInt8(const Segment& segment, std::span<const SegmentQuery> queries,
                  const Matrix& units, const QueryCodes& codes, Workspace& workspace);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_SCAN_H_
