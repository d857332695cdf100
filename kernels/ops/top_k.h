// Finds the rows that may be among each query's best k by dot product, from vectors in float16. The
// host then scores those few exactly. Only a GPU has this op.
//
// One pass keeps the best score in each group of rows. The k-th best of those is a floor for the
// k-th best row, so only the groups that come near it are read again.

#ifndef TERCET_KERNELS_OPS_TOP_K_H_
#define TERCET_KERNELS_OPS_TOP_K_H_

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "kernels/dtype.h"
#include "kernels/host_device.h"

namespace tercet {

inline constexpr int kGroupRows = 32;

// Vectors are stored as tiles of 8 rows by 32 dimensions, each of which a warp loads in one access.
// The padding is zeros.
inline constexpr int kPackedRows = 8;
inline constexpr int kPackedDimensions = 32;

TERCET_HD constexpr int PaddedDimensions(int dimensions) {
  return (dimensions + kPackedDimensions - 1) / kPackedDimensions * kPackedDimensions;
}

TERCET_HD constexpr size_t PackedIndex(int row, int dimension, int padded) {
  const int within = row % kPackedRows * kPackedDimensions + dimension % kPackedDimensions;
  const int tile = dimension / kPackedDimensions * kPackedDimensions * kPackedRows;
  return static_cast<size_t>(row / kPackedRows) * kPackedRows * padded + tile + within;
}

inline void PackRow(const float* vector, int dimensions, int row, uint16_t* packed) {
  for (int first = 0; first < dimensions; first += kPackedDimensions) {
    ConvertFloats(vector + first,
                  dimensions - first < kPackedDimensions ? dimensions - first : kPackedDimensions,
                  DType::kFloat16, packed + PackedIndex(row, first, PaddedDimensions(dimensions)));
  }
}

// The greatest error of a dot product in float16, relative to the product of the two norms. Each
// vector is rounded by 2^-11. Tensor cores truncate their float32 sums, so each term is allowed
// 2^-22, which also covers a unit vector's subnormal elements.
TERCET_HD constexpr float HalfDotError(int dimensions) {
  return 0x1.01p-10F + static_cast<float>(dimensions + 8) * 0x1p-22F;
}

// Unit vectors that lie together in the device's memory.
struct PackedRows {
  const uint16_t* vectors;  // Padded to whole groups.
  const uint32_t* hidden;   // A bit for each row to pass over; may be null.
  int32_t rows;
  int32_t first_group;  // The count of groups in the parts before it.
};

struct Scored {
  float score;  // Within HalfDotError of the exact product.
  int32_t row;  // Its group, times kGroupRows, plus its place in the group.
};

struct TopK {
  TERCET_HD int marked_words() const { return (groups + 31) / 32; }

  const PackedRows* parts;  // [part_count]
  const uint16_t* queries;  // [query_count] packed unit vectors
  const float* least;       // [query_count]: no row whose product is less is wanted
  int part_count;
  int groups;
  int query_count;
  int dimensions;  // Padded.
  int k;
  int capacity;
  float* maxima;  // Scratch: [query_count, groups]
  // [query_count]. Ties can make a count exceed the capacity. Then `found` is not whole.
  uint32_t* counts;
  Scored* found;     // [query_count, capacity], in any order
  uint32_t* marked;  // [query_count, marked_words()]: a bit for each group that may have such rows
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_TOP_K_H_
