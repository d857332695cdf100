// Finds each point's nearest centroid. A device screens them, and the host settles close calls in
// double precision, so every device gives the same answer.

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

namespace tercet {

// Its methods may run at once on different pieces.
class Assigner {
 public:
  Assigner(const Points& points, size_t k);

  const Pieces& pieces() const { return pieces_; }

  // Once for each piece. False if a point is too far out for float32.
  bool Prepare(size_t piece);
  // Before each round. They must not change during it.
  void SetCentroids(const Matrix& centroids);
  // Sets the labels of the item's piece, under the rules of Lane::Run.
  absl::Status Assign(Item& item, Workspace& workspace, std::span<int32_t> labels);

 private:
  void AssignOnCpu(Range rows, std::span<int32_t> labels) const;
  absl::Status AssignOnGpu(Range rows, const float* resident, Workspace& workspace,
                           std::span<int32_t> labels) const;
  int32_t Nearest(size_t row, std::span<const uint32_t> candidates) const;

  const Points& points_;
  const size_t k_;
  const Pieces pieces_;
  cpu::QueryCodes point_codes_;
  std::deque<GpuCopy> copies_;  // Of each piece, centred.
  const Matrix* centroids_ = nullptr;
  std::vector<float> centred_;  // The centroids.
  cpu::RowCodes codes_;
  float longest_ = 0;  // Of those.
};

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_ASSIGNER_H_
