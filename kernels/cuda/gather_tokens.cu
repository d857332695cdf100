#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

template <typename P>
__global__ void GatherTokensKernel(GatherTokens op) {
  const int t = WarpRow();
  if (t >= op.tokens) return;
  const size_t width = op.width;
  for (int i = Lane() * P::kSize; i < op.width; i += kWarpSize * P::kSize) {
    P x = P::Load(op.token_table, op.ids[t] * width + i);
    const P place = op.position_table != nullptr
                        ? P::Load(op.position_table, op.positions[t] * width + i)
                        : P();
#pragma unroll
    for (int k = 0; k < P::kSize; ++k) x.Set(k, x[k] + place[k]);
    x.Store(op.out, t * width + i);
  }
}

}  // namespace

void Run(const GatherTokens& op, Context& context) {
  WithPack(op.type, op.width, [&](auto pack) {
    LaunchRows(GatherTokensKernel<decltype(pack)>, "GatherTokens", op.tokens, op, context);
  });
}

}  // namespace tercet::cuda
