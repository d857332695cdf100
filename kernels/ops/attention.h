// Multi-head attention over sequences packed with no padding.

#ifndef TERCET_KERNELS_OPS_ATTENTION_H_
#define TERCET_KERNELS_OPS_ATTENTION_H_

#include <cstdint>

#include "kernels/dtype.h"
#include "kernels/host_device.h"
#include "kernels/ops/rotate.h"

namespace tercet {

inline constexpr int kMaxHeadSize = 128;
// Farther than any sequence is long.
inline constexpr int kAnyDistance = 1 << 29;
// A key that is farther from its query than this gets the bias for this distance.
inline constexpr int kBiasDistance = 128;

inline constexpr int kTileQueries = 128;

// Up to kTileQueries queries of one sequence. A GPU launches a block for each head of each tile, so
// a short sequence costs little beside a long one.
struct QueryTile {
  int32_t first_token;  // The sequence's.
  int32_t length;
  int32_t first_query;  // Within the sequence.
};

// Writes the tiles of these sequences unless `out` is null, and returns how many there are.
inline int ListQueryTiles(const int32_t* offsets, int sequences, QueryTile* out) {
  int count = 0;
  for (int i = 0; i < sequences; ++i) {
    const int length = offsets[i + 1] - offsets[i];
    for (int query = 0; query < length; query += kTileQueries, ++count) {
      if (out != nullptr) out[count] = {offsets[i], length, query};
    }
  }
  return count;
}

// Each token attends to its own sequence, with scores scaled by 1/sqrt(head_size).
struct Attention {
  void* qkv;               // [tokens, heads + 2 * key_heads, head_size]; the op may overwrite it
  const void* query_bias;  // [heads, head_size], added to every query; null if it rotates
  const int32_t* offsets;  // [sequences + 1]: the first token of each
  const QueryTile* tiles;  // [tile_count]
  int sequences;
  int tile_count;
  int tokens;
  int64_t pairs;  // The number of (query, visible key) pairs. It is used only to count operations.
  int heads;
  int key_heads;  // It divides `heads`: neighbouring heads share their keys and values.
  int head_size;  // At most kMaxHeadSize.
  void* out;      // [tokens, heads, head_size]
  DType type = DType::kFloat32;
  int behind = kAnyDistance;  // A query sees this many tokens before it, and `ahead` after it.
  int ahead = kAnyDistance;
  // [heads, 2 * kBiasDistance + 1], added to the scaled scores; may be null.
  const void* distance_bias = nullptr;
  // Unless they are null, the queries and keys are rotated first, as by Rotate with no scales.
  const void* rotations = nullptr;
  const int32_t* positions = nullptr;  // [tokens]: each one's index in its sequence
};

// For a kernel that does not rotate as it reads.
inline Rotate RotationOf(const Attention& op) {
  return {op.qkv,    op.positions, op.rotations, nullptr,      0,
          op.tokens, op.heads,     op.key_heads, op.head_size, op.type};
}

// The index into `distance_bias` for a key `distance` tokens after its query.
TERCET_HD inline int BiasIndex(int head, int distance) {
  if (distance < -kBiasDistance) distance = -kBiasDistance;
  if (distance > kBiasDistance) distance = kBiasDistance;
  return head * (2 * kBiasDistance + 1) + kBiasDistance + distance;
}

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_ATTENTION_H_
