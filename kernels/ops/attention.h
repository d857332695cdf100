// Bidirectional multi-head attention over sequences packed with no padding.

#ifndef TERCET_KERNELS_OPS_ATTENTION_H_
#define TERCET_KERNELS_OPS_ATTENTION_H_

#include <cstdint>

namespace tercet {

inline constexpr int kMaxHeadSize = 128;

// Each token attends to its own sequence, with scores scaled by 1/sqrt(head_size).
struct Attention {
  const float* qkv;        // [tokens, 3, heads, head_size]
  const int32_t* offsets;  // [sequences + 1]: the first token of each
  int sequences;
  int max_length;  // Of any one sequence.
  int heads;
  int head_size;  // At most kMaxHeadSize.
  float* out;     // [tokens, heads, head_size]
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_ATTENTION_H_
