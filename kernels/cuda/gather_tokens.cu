#include "kernels/cuda/launch.h"

namespace tercet::cuda {
namespace {

__global__ void GatherTokensKernel(GatherTokens op) {
  const int t = WarpRow();
  if (t >= op.tokens) return;
  const size_t width = op.width;
  const float* word = op.words + op.ids[t] * width;
  const float* place = op.places + op.positions[t] * width;
  for (int i = Lane(); i < op.width; i += kWarpSize) op.out[t * width + i] = word[i] + place[i];
}

}  // namespace

void Run(const GatherTokens& op, Context& context) {
  LaunchRows(GatherTokensKernel, "GatherTokens", op.tokens, op, context);
}

}  // namespace tercet::cuda
