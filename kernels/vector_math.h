// Arithmetic on single vectors in host memory, with the processor's widest instructions.

#ifndef TERCET_KERNELS_VECTOR_MATH_H_
#define TERCET_KERNELS_VECTOR_MATH_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace tercet {

// The longest vector whose int8 dot product still fits 32 bits.
inline constexpr int kMaxDimensions = 1 << 14;

// The indices from `begin` up to, but not including, `end`.
struct Range {
  size_t size() const { return end - begin; }
  size_t begin;
  size_t end;
};

// These two sum in double precision and in a fixed order, so every processor gives the same bits.
double Dot(const float* a, const float* b, size_t count);
double SquaredDistance(const float* a, const float* b, size_t count);

// Sums in float32, so the relative error is at most (count + 8) / 2^24, give or take 1e-30.
float RoughSquaredDistance(const float* a, const float* b, size_t count);

// sum += vector * factor
void Accumulate(const float* vector, double factor, size_t count, double* sum);

// out = vector * factor - centre, rounded once. `centre` may be null.
void ScaleAndShift(const float* vector, double factor, const float* centre, size_t count,
                   float* out);

// Writes the indices of the values that are at least `floor`, and returns how many there are.
size_t FindAtLeast(std::span<const float> values, float floor, uint32_t* indices);

// Returns the index of a greatest value. There must be at most 2^24 values.
size_t FindGreatest(std::span<const float> values);

inline void Prefetch(const float* vector, size_t count) {
  for (size_t i = 0; i < count; i += 16) __builtin_prefetch(vector + i, 0, 2);
}

}  // namespace tercet

#endif  // TERCET_KERNELS_VECTOR_MATH_H_
