// Rotary positions, applied to queries and keys in place.

#ifndef TERCET_KERNELS_OPS_ROTATE_H_
#define TERCET_KERNELS_OPS_ROTATE_H_

#include <cstdint>

#include "kernels/dtype.h"

namespace tercet {

// Elements i and i + head_size / 2 of each head turn by the i-th angle of their token's position.
struct Rotate {
  void* qkv;                 // As Attention takes it.
  const int32_t* positions;  // [tokens]
  const void* turns;         // [max positions, head_size]: the cosines, then the sines
  // [2, head_size], of queries and of keys. Unless it is null, each head first
  // goes through RMSNorm with these scales.
  const void* scales;
  float epsilon;
  int tokens;
  int heads;
  int key_heads;
  int head_size;  // Even.
  DType type = DType::kFloat32;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_ROTATE_H_
