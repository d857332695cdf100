// Vectors as callers give them.

#ifndef TERCET_ENGINE_VECTORS_MATRIX_H_
#define TERCET_ENGINE_VECTORS_MATRIX_H_

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "kernels/vector_math.h"

namespace tercet {

// Rows of float32, back to back.
struct Matrix {
  size_t rows() const { return dimensions > 0 ? bytes.size() / sizeof(float) / dimensions : 0; }
  const float* row(size_t index) const {
    return reinterpret_cast<const float*>(bytes.data()) + index * dimensions;
  }
  float* row(size_t index) { return reinterpret_cast<float*>(bytes.data()) + index * dimensions; }

  // Checks for whole rows of finite values. `field` names the matrix in the error.
  absl::Status Check(std::string_view field) const;

  size_t dimensions = 0;
  std::string bytes;
};

absl::Status CheckDimensions(size_t dimensions);
// `bytes` must be one vector of finite values.
absl::Status CheckVector(std::string_view bytes, size_t dimensions);

// The factor that scales `vector` to length 1. It is 0 for a zero vector, whose cosine with
// anything is then 0.
inline double UnitFactor(const float* vector, size_t dimensions) {
  const double squares = Dot(vector, vector, dimensions);
  return squares > 0 ? 1 / std::sqrt(squares) : 0;
}

inline void ToUnit(const float* vector, size_t dimensions, float* out) {
  ScaleAndShift(vector, UnitFactor(vector, dimensions), nullptr, dimensions, out);
}

// The greatest error of a float32 dot product of unit vectors, in any order of addition.
inline float DotError(size_t dimensions) {
  return static_cast<float>(dimensions + 8) * 0x1.01p-24F;
}

// Whether the products of `rows` vectors with `columns` others are too few to be worth sending
// them.
inline bool IsBusBound(size_t rows, size_t columns) { return std::min(rows, columns) < 256; }

// Cuts [0, count) into pieces of `size`.
struct Pieces {
  size_t number() const { return (count + size - 1) / size; }
  Range operator[](size_t index) const {
    return {index * size, std::min(count, (index + 1) * size)};
  }

  size_t count;
  size_t size;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_MATRIX_H_
