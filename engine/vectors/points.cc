#include "engine/vectors/points.h"

#include <utility>

namespace tercet {

Points::Points(std::vector<const float*> all, size_t width)
    : rows(std::move(all)), dimensions(width), centre(width) {
  const size_t step = rows.size() / 2048 + 1;
  const auto count = static_cast<double>(Pieces{rows.size(), step}.number());
  std::vector<double> sum(dimensions);
  for (size_t row = 0; row < rows.size(); row += step) {
    for (size_t i = 0; i < dimensions; ++i) sum[i] += rows[row][i];
  }
  for (size_t i = 0; i < dimensions; ++i) centre[i] = static_cast<float>(sum[i] / count);
  for (size_t row = 0; row < rows.size(); row += step) variance += Distance(row, centre.data());
  variance /= count * static_cast<double>(dimensions);
}

void Points::Encode(const float* vector, size_t index, RowCodes& codes, float* centred) const {
  Centred(vector, centred);
  codes.Set(index, centred, static_cast<float>(-Dot(centred, centred, dimensions) / 2));
}

}  // namespace tercet
