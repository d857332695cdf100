// Fills an array with uniform random numbers. Element i depends only on the seed and on i, so any
// device, and any split into parts, gives the same bits.

#ifndef TERCET_KERNELS_OPS_FILL_RANDOM_H_
#define TERCET_KERNELS_OPS_FILL_RANDOM_H_

#include <cstdint>

#include "kernels/dtype.h"

namespace tercet {

struct FillRandom {
  uint64_t seed;
  uint64_t first;  // The index of out[0] in the whole sequence.
  int count;
  DType type;  // Any but kUnknown.
  // Floats are low + width * u, for u in [0, 1), rounded to `type`.
  double low;
  double width;
  // Integers are least + [0, values), in two's complement. 0 values stands for 2^64.
  uint64_t least;
  uint64_t values;
  void* out;  // [count]
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_FILL_RANDOM_H_
