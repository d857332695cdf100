// What the two attention kernels share. In both, blockIdx.y is the head.

#ifndef TERCET_KERNELS_CUDA_ATTENTION_H_
#define TERCET_KERNELS_CUDA_ATTENTION_H_

#include "kernels/cuda/pack.h"

namespace tercet::cuda {

// Where this block's keys and values are, in a token's row of `qkv`.
struct HeadPlace {
  __device__ explicit HeadPlace(const Attention& op)
      : stride(static_cast<size_t>(op.heads + 2 * op.key_heads) * op.head_size),
        keys(static_cast<size_t>(op.heads + blockIdx.y / (op.heads / op.key_heads)) * op.head_size),
        values(keys + static_cast<size_t>(op.key_heads) * op.head_size) {}

  size_t stride;
  size_t keys;
  size_t values;
};

// The keys that any of `count` queries from `first` sees.
__device__ inline TokenRange SeenKeys(const Attention& op, int first, int count, int length) {
  const int end = first + count + op.ahead;
  return {first > op.behind ? first - op.behind : 0, end < length ? end : length};
}

// Sees and DistanceBias are about a key that is `distance` tokens after its query.
__device__ inline bool Sees(const Attention& op, int distance) {
  return distance >= -op.behind && distance <= op.ahead;
}
template <typename T>
__device__ float DistanceBias(const Attention& op, int distance) {
  if (op.distance_bias == nullptr) return 0;
  return Pack<T, 1>::Load(op.distance_bias, BiasIndex(static_cast<int>(blockIdx.y), distance))[0];
}

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_CUDA_ATTENTION_H_
