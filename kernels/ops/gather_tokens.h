// Looks up the input embeddings of packed tokens.

#ifndef TERCET_KERNELS_OPS_GATHER_TOKENS_H_
#define TERCET_KERNELS_OPS_GATHER_TOKENS_H_

#include <cstdint>

namespace tercet {

// out[t] = words[ids[t]] + places[positions[t]]. Indices are checked on the host.
struct GatherTokens {
  const int32_t* ids;        // [tokens]
  const int32_t* positions;  // [tokens]
  const float* words;        // [vocabulary, width]
  const float* places;       // [max positions, width]
  int tokens;
  int width;
  float* out;  // [tokens, width]
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_GATHER_TOKENS_H_
