// Rotary position embeddings (RoPE), applied to queries and keys in place.

#ifndef TERCET_KERNELS_OPS_ROTATE_H_
#define TERCET_KERNELS_OPS_ROTATE_H_

#include <cstdint>

#include "kernels/dtype.h"

namespace tercet {

// Elements i and i + head_size / 2 of each head are rotated by the i-th angle of their token's
// position.
struct Rotate {
  void* qkv;                 // [tokens, heads + 2 * key_heads, head_size]
  const int32_t* positions;  // [tokens]
  const void* rotations;     // [max positions, head_size]: the cosines, then the sines
  // [2, head_size]: RMSNorm scales for queries, then for keys. If it is not null, each head is
  // normalised before it is rotated.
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
