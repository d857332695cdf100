// Bounds on dot products, from vectors rounded to int8. They read a quarter of the bytes, and leave
// few products that must be taken exactly.
//
// If q = q' + f and x = x' + e, where q' and x' are the rounded vectors, then
//   q.x - q'.x' = q.e + f.x',  so  |q.x - q'.x'| <= |q| |e| + |f| |x'|.
// q'.x' is a sum of integers, and each vector keeps its own two lengths.

#ifndef TERCET_KERNELS_CPU_SCREEN_H_
#define TERCET_KERNELS_CPU_SCREEN_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/pages.h"
#include "kernels/cpu/panels.h"

namespace tercet::cpu {

// So that the sum of integers fits 32 bits.
inline constexpr int kMaxDimensions = 1 << 14;

// Rounded vectors on the left of the products. Their lengths must be under 1e16.
struct QueryCodes {
  struct Facts {
    float scale;
    float norm;   // |q|
    float error;  // |f|
  };

  QueryCodes(size_t count, size_t dimensions);
  // Different ones may be set at once.
  void Set(size_t index, const float* vector);
  void Set(size_t index, const QueryCodes& other, size_t from);

  size_t dimensions;
  size_t stride;         // In words.
  Pages<int32_t> words;  // Unsigned bytes, in which 128 stands for 0.
  std::vector<Facts> facts;
};

// Those on the right, packed as panels.h has it.
struct RowCodes {
  RowCodes(size_t count, size_t dimensions);
  // `offset` is added to the row's products.
  void Set(size_t index, const float* vector, float offset = 0);
  size_t bytes() const { return panels.bytes() + 5 * sizeof(float) * sums.size(); }

  PanelShape shape;
  Pages<int32_t> panels;
  std::vector<int32_t> sums;  // Of each row's integers, times 128.
  std::vector<float> scales;
  std::vector<float> errors;  // |e|, with room for the rounding of floats in Screen
  std::vector<float> norms;   // |x'|
  std::vector<float> offsets;
};

// Each product lies between its upper bound and twice this below.
inline float ErrorOf(const QueryCodes::Facts& query, const RowCodes& rows, size_t row) {
  return query.norm * rows.errors[row] + query.error * rows.norms[row];
}

struct Range {
  size_t size() const { return end - begin; }
  size_t begin;
  size_t end;
};

// Writes upper bounds as [which.size(), block.size()]. `block` begins at a multiple of 64. They
// leave out the rounding of the offset's addition, and of results under 1e-30.
void Screen(const QueryCodes& queries, Range which, const RowCodes& rows, Range block, float* out);

// Writes the places of the values that are at least `floor`, and returns how many there are.
size_t FindAtLeast(std::span<const float> values, float floor, uint32_t* places);

// The place of a greatest value, of at most 2^24.
size_t FindGreatest(std::span<const float> values);

inline void Prefetch(const float* vector, size_t count) {
  for (size_t i = 0; i < count; i += 16) __builtin_prefetch(vector + i, 0, 2);
}

// Both in double precision.
double Dot(const float* a, const float* b, size_t count);
double SquaredDistance(const float* a, const float* b, size_t count);

// In float32, so within (count + 8) / 2^24 of its size, or 1e-30.
float RoughSquaredDistance(const float* a, const float* b, size_t count);

// sum += vector * factor
void Accumulate(const float* vector, double factor, size_t count, double* sum);

// out = vector * factor - centre, rounded once. `centre` may be null.
void ScaleAndShift(const float* vector, double factor, const float* centre, size_t count,
                   float* out);

}  // namespace tercet::cpu

#endif  // TERCET_KERNELS_CPU_SCREEN_H_
