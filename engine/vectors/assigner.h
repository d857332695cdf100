// Finds each point's nearest centroid. The device finds candidates with approximate scores, and the
// host decides between close ones in double precision, so every device gives the same answer.

#ifndef TERCET_ENGINE_VECTORS_ASSIGNER_H_
#define TERCET_ENGINE_VECTORS_ASSIGNER_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "engine/runtime/lane.h"
#include "engine/vectors/gpu_copy.h"
#include "engine/vectors/points.h"
#include "kernels/screen.h"

namespace tercet {

// Threads may call its methods at the same time for different pieces of the points.
class Assigner {
 public:
  Assigner(const Points& points, size_t k);

  const Pieces& pieces() const { return pieces_; }

  // Call it once for each piece. Returns false if a point is too far from the centre for float32.
  bool Prepare(size_t piece);
  // Call it before each round. `centroids` must not change during the round.
  void SetCentroids(const Matrix& centroids);
  // Sets the labels of the item's piece. If that does not fit the GPU, it sets the item's
  // `fallback` instead.
  absl::Status Assign(Item& item, Workspace& workspace, std::span<int32_t> labels);

 private:
  void AssignWithInt8(Range rows, std::span<int32_t> labels) const;
  absl::Status AssignWithTopK(Range rows, const float* resident, Workspace& workspace,
                              std::span<int32_t> labels) const;
  int32_t Nearest(size_t row, std::span<const uint32_t> candidates) const;

  const Points& points_;
  const size_t k_;
  const Pieces pieces_;
  QueryCodes point_codes_;
  std::deque<GpuCopy> copies_;  // Each piece's centred points, on the GPUs.
  const Matrix* centroids_ = nullptr;
  std::vector<float> centred_;  // The centroids, less the points' centre.
  RowCodes codes_;
  float longest_ = 0;  // The greatest norm in `centred_`.
};

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_ASSIGNER_H_
