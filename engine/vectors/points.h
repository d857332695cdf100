// The points that k-means works on.

#ifndef TERCET_ENGINE_VECTORS_POINTS_H_
#define TERCET_ENGINE_VECTORS_POINTS_H_

#include <cstddef>
#include <vector>

#include "engine/vectors/matrix.h"

namespace tercet {

// Distances do not depend on the origin, but the error of rounding does. So whatever only screens
// distances measures from `centre`.
struct Points {
  Points(std::vector<const float*> rows, size_t dimensions);

  void Centred(const float* vector, float* out) const {
    cpu::ScaleAndShift(vector, 1, centre.data(), dimensions, out);
  }
  double Distance(size_t row, const float* to) const {
    return cpu::SquaredDistance(rows[row], to, dimensions);
  }

  // Rounds a centred vector so that its product with a centred p is (|p|^2 - its distance to p)
  // / 2.
  void Encode(const float* vector, size_t index, cpu::RowCodes& codes, float* centred) const;

  std::vector<const float*> rows;
  size_t dimensions;
  std::vector<float> centre;  // These two are from a sample.
  double variance = 0;        // The mean over the dimensions.
};

// Covers the rounding of floats in such a product, of centred vectors with these lengths.
inline float RoundingSlack(float a, float b) { return (a + b) * (a + b) * 0x1p-20F + 1e-30F; }

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_POINTS_H_
