// The points that k-means works on.

#ifndef TERCET_ENGINE_VECTORS_POINTS_H_
#define TERCET_ENGINE_VECTORS_POINTS_H_

#include <algorithm>
#include <cstddef>
#include <vector>

#include "engine/vectors/matrix.h"
#include "kernels/screen.h"

namespace tercet {

// Distances do not depend on the origin, but rounding errors do. So approximate distances are
// computed from vectors less `centre`.
struct Points {
  Points(std::vector<const float*> rows, size_t dimensions);

  void Centred(const float* vector, float* out) const {
    ScaleAndShift(vector, 1, centre.data(), dimensions, out);
  }
  double Distance(size_t row, const float* to) const {
    return SquaredDistance(rows[row], to, dimensions);
  }

  // Centres `vector` and stores it in `codes`, with an offset such that its product with a centred
  // point p is (|p|^2 - d^2) / 2, where d is its distance from p.
  void Encode(const float* vector, size_t index, RowCodes& codes, float* centred) const;

  // Pieces that take some milliseconds each to assign to `k` centroids.
  Pieces PiecesFor(size_t k) const {
    const size_t size = (size_t{1} << 30) / (k * std::max<size_t>(dimensions, 512));
    return {rows.size(), std::clamp<size_t>(size, 24, 4096)};
  }

  // The greatest squared distance of these points from the centre.
  double Spread(Range some) const {
    double most = 0;
    for (size_t row = some.begin; row < some.end; ++row)
      most = std::max(most, Distance(row, centre.data()));
    return most;
  }

  std::vector<const float*> rows;
  size_t dimensions;
  std::vector<float> centre;  // `centre` and `variance` are estimated from a sample.
  double variance = 0;        // The mean over the dimensions.
};

// A margin for float rounding in the product of two centred vectors with norms `a` and `b`.
inline float RoundingSlack(float a, float b) { return (a + b) * (a + b) * 0x1p-20F + 1e-30F; }

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_POINTS_H_
