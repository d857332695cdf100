// Looks up the input embeddings of packed tokens.

#ifndef TERCET_KERNELS_OPS_GATHER_TOKENS_H_
#define TERCET_KERNELS_OPS_GATHER_TOKENS_H_

#include <cstdint>

#include "kernels/dtype.h"

namespace tercet {

// out[t] = token_table[ids[t]] + position_table[positions[t]]. The host has checked the indices.
struct GatherTokens {
  const int32_t* ids;          // [tokens]
  const int32_t* positions;    // [tokens]
  const void* token_table;     // [vocabulary, width]
  const void* position_table;  // [max positions, width]; null, with `positions`, to add nothing
  int tokens;
  int width;
  void* out;  // [tokens, width]
  DType type = DType::kFloat32;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_GATHER_TOKENS_H_
