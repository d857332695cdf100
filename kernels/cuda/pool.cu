#include "kernels/cuda/launch.h"

namespace tercet::cuda {
namespace {

__global__ void PoolKernel(Pool op) {
  const int sequence = WarpRow();
  if (sequence >= op.sequences) return;
  const size_t width = op.width;
  float* out = op.out + sequence * width;
  const TokenRange tokens = PooledTokens(op, sequence);
  const float factor = PoolFactor(op.pooling, tokens.end - tokens.begin);
  float squares = 0;
  for (int i = Lane(); i < op.width; i += kWarpSize) {
    float value = 0;
    for (int t = tokens.begin; t < tokens.end; ++t) {
      const float x = op.rows[(op.indices != nullptr ? op.indices[t] : t) * width + i] *
                      (op.factors != nullptr ? op.factors[t] : 1.0F);
      value = op.pooling == Pooling::kMax && t > tokens.begin ? fmaxf(value, x) : value + x;
    }
    out[i] = value * factor;
    squares += out[i] * out[i];
  }
  if (!op.normalize) return;
  const float norm = fmaxf(sqrtf(WarpSum(squares)), kMinNorm);
  for (int i = Lane(); i < op.width; i += kWarpSize) out[i] /= norm;
}

}  // namespace

void Run(const Pool& op, Context& context) {
  LaunchRows(PoolKernel, "Pool", op.sequences, op, context);
}

}  // namespace tercet::cuda
