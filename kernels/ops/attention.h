// Multi-head attention over sequences packed with no padding.

#ifndef TERCET_KERNELS_OPS_ATTENTION_H_
#define TERCET_KERNELS_OPS_ATTENTION_H_

#include <cstdint>

#include "kernels/dtype.h"
#include "kernels/host_device.h"

namespace tercet {

inline constexpr int kMaxHeadSize = 128;
// Farther than any sequence is long.
inline constexpr int kAnyDistance = 1 << 29;
// A key that is farther from its query than this gets the bias for this distance.
inline constexpr int kBiasDistance = 128;

// Each token attends to its own sequence, with scores scaled by 1/sqrt(head_size).
struct Attention {
  const void* qkv;         // [tokens, heads + 2 * key_heads, head_size]
  const void* query_bias;  // [heads, head_size]; added to every query
  const int32_t* offsets;  // [sequences + 1]: the first token of each
  int sequences;
  int max_length;  // The length of the longest sequence.
  int64_t pairs;   // The number of (query, visible key) pairs. It is used only to count operations.
  int heads;
  int key_heads;  // It divides `heads`: neighbouring heads share their keys and values.
  int head_size;  // At most kMaxHeadSize.
  void* out;      // [tokens, heads, head_size]
  DType type = DType::kFloat32;
  int behind = kAnyDistance;  // A query sees this many tokens before it, and `ahead` after it.
  int ahead = kAnyDistance;
  // [heads, 2 * kBiasDistance + 1], added to the scaled scores; may be null.
  const void* distance_bias = nullptr;
};

// The index into `distance_bias` for a key `distance` tokens after its query.
TERCET_HD inline int BiasIndex(int head, int distance) {
  if (distance < -kBiasDistance) distance = -kBiasDistance;
  if (distance > kBiasDistance) distance = kBiasDistance;
  return head * (2 * kBiasDistance + 1) + kBiasDistance + distance;
}

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_ATTENTION_H_
