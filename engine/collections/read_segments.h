// Reads a stored collection into segments.

#ifndef TERCET_ENGINE_COLLECTIONS_READ_SEGMENTS_H_
#define TERCET_ENGINE_COLLECTIONS_READ_SEGMENTS_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/collections/snapshot.h"
#include "engine/collections/store/store.h"

namespace tercet {

// Making a segment costs more than reading its records, so other threads do that meanwhile, and
// call `prepare` on it.
absl::StatusOr<std::vector<SegmentView>> ReadSegments(
    Store& store, const CollectionInfo& info, absl::FunctionRef<void(const Segment&)> prepare);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_READ_SEGMENTS_H_
