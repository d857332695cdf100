// What the two attention kernels share. In both, a block takes one head of one QueryTile.

#ifndef TERCET_KERNELS_CUDA_ATTENTION_H_
#define TERCET_KERNELS_CUDA_ATTENTION_H_

#include "kernels/cuda/pack.h"

namespace tercet::cuda {

// The head varies fastest, so that blocks that run together read whole rows of `qkv`.
inline unsigned AttentionBlocks(const Attention& op) { return op.tile_count * op.heads; }

// This block's work, and where it lies in a token's row of `qkv`.
struct HeadPlace {
  __device__ explicit HeadPlace(const Attention& op)
      : tile(op.tiles[blockIdx.x / op.heads]),
        head(static_cast<int>(blockIdx.x % op.heads)),
        stride((op.heads + 2 * op.key_heads) * op.head_size),
        queries(head * op.head_size),
        keys((op.heads + head / (op.heads / op.key_heads)) * op.head_size),
        values(keys + op.key_heads * op.head_size) {}

  // The index in `qkv`, or in `out`, of a column of one of the sequence's tokens.
  __device__ size_t In(int token, int column) const {
    return static_cast<size_t>(tile.first_token + token) * stride + column;
  }
  __device__ size_t Out(const Attention& op, int token, int column) const {
    return static_cast<size_t>(tile.first_token + token) * op.heads * op.head_size + queries +
           column;
  }

  QueryTile tile;
  int head;
  int stride;
  int queries;
  int keys;
  int values;
};

// The keys that any of `count` queries from `first` sees.
__device__ inline TokenRange SeenKeys(const Attention& op, int first, int count, int length) {
  const int end = first + count + op.ahead;
  return {first > op.behind ? first - op.behind : 0, end < length ? end : length};
}

// For a key that is `distance` tokens after its query.
template <typename T>
__device__ float DistanceBias(const Attention& op, int head, int distance) {
  return Pack<T, 1>::Load(op.distance_bias, BiasIndex(head, distance))[0];
}

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_CUDA_ATTENTION_H_
