// Bidirectional multi-head attention over sequences packed with no padding.

#ifndef TERCET_KERNELS_OPS_ATTENTION_H_
#define TERCET_KERNELS_OPS_ATTENTION_H_

#include <cstdint>

#include "kernels/dtype.h"

namespace tercet {

inline constexpr int kMaxHeadSize = 128;

// Each token attends to its own sequence, with scores scaled by 1/sqrt(head_size).
struct Attention {
  const void* qkv;         // [tokens, 3, heads, head_size]
  const void* query_bias;  // [heads, head_size]; added to every query
  const int32_t* offsets;  // [sequences + 1]: the first token of each
  int sequences;
  int max_length;  // Of any one sequence.
  int64_t pairs;   // The sum of the squared lengths. Only to count operations.
  int heads;
  int head_size;  // At most kMaxHeadSize.
  void* out;      // [tokens, heads, head_size]
  DType type = DType::kFloat32;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_ATTENTION_H_
