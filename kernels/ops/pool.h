// Reduces the token vectors of each sequence to one vector.

#ifndef TERCET_KERNELS_OPS_POOL_H_
#define TERCET_KERNELS_OPS_POOL_H_

#include <cmath>
#include <cstdint>

#include "kernels/dtype.h"
#include "kernels/host_device.h"

namespace tercet {

enum class Pooling : uint8_t { kMean, kFirst, kLast, kMax, kMeanSqrt };

// `out` is always float32. Token t's vector is rows[indices[t]] * factors[t]. An empty sequence
// gives zeros.
struct Pool {
  const void* rows;        // [any, width]
  const int32_t* indices;  // [tokens]; null means t itself
  const float* factors;    // [tokens]; null means 1
  const int32_t* offsets;  // [sequences + 1]: the first token of each
  int sequences;
  int width;
  Pooling pooling;
  bool normalize;  // Divide by max(L2 norm, kMinNorm).
  float* out;      // [sequences, width]
  DType type = DType::kFloat32;
};

inline constexpr float kMinNorm = 1e-12F;

struct TokenRange {
  int begin;
  int end;
};

// The tokens of a sequence that the pooling reads.
TERCET_HD inline TokenRange PooledTokens(const Pool& op, int sequence) {
  const TokenRange all = {op.offsets[sequence], op.offsets[sequence + 1]};
  if (all.begin < all.end && op.pooling == Pooling::kFirst) return {all.begin, all.begin + 1};
  if (all.begin < all.end && op.pooling == Pooling::kLast) return {all.end - 1, all.end};
  return all;
}

// What the sum, or the maximum, over `count` tokens is multiplied by.
TERCET_HD inline float PoolFactor(Pooling pooling, int count) {
  if (count == 0 || pooling == Pooling::kMax) return 1;
  const auto tokens = static_cast<float>(count);
  return 1 / (pooling == Pooling::kMeanSqrt ? sqrtf(tokens) : tokens);
}

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_POOL_H_
