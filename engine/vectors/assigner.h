// Finds each point's nearest centroid on the CPU. Int8 products find the candidates, and double
// precision decides between close ones.

#ifndef TERCET_ENGINE_VECTORS_ASSIGNER_H_
#define TERCET_ENGINE_VECTORS_ASSIGNER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "engine/vectors/points.h"
#include "kernels/screen.h"

namespace tercet {

// Threads may call its methods at the same time for different points.
class Assigner {
 public:
  Assigner(const Points& points, size_t k);

  // Call it once for each point, before the first round.
  void Prepare(Range rows);

  // Call it before each round. `centroids` must not change during the round.
  void SetCentroids(const Matrix& centroids);
  void Assign(Range rows, std::span<int32_t> labels) const;

 private:
  int32_t Nearest(size_t row, std::span<const uint32_t> candidates) const;

  const Points& points_;
  const size_t k_;
  QueryCodes point_codes_;
  const Matrix* centroids_ = nullptr;
  RowCodes codes_;
  float longest_ = 0;  // The greatest distance of a centroid from the points' centre.
};

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_ASSIGNER_H_
