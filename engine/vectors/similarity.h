// The cosine of every pair from two sets of vectors.

#ifndef TERCET_ENGINE_VECTORS_SIMILARITY_H_
#define TERCET_ENGINE_VECTORS_SIMILARITY_H_

#include "engine/runtime/steps.h"
#include "engine/vectors/matrix.h"

namespace tercet {

// Fills `out`, which has a row for each of `left` and a column for each of `right`.
Async<absl::StatusOr<Execution>> ComputeCosines(const Matrix& left, const Matrix& right,
                                                TaskLane& device, const CallContext& context,
                                                Matrix& out);

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_SIMILARITY_H_
