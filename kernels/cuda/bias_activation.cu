#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

__device__ float Activate(Activation activation, float x) {
  switch (activation) {
    case Activation::kGelu: return 0.5F * x * (1 + erff(x * 0.70710678F));
    case Activation::kGeluTanh:
      return 0.5F * x * (1 + tanhf(0.79788456F * (x + 0.044715F * x * x * x)));
    case Activation::kRelu: return x < 0 ? 0 : x;
    case Activation::kSilu: return x / (1 + expf(-x));
    case Activation::kTanh: return tanhf(x);
    default: return x;
  }
}

template <typename P>
__global__ void BiasActivationKernel(BiasActivation op) {
  if (WarpRow() >= op.rows) return;
  const size_t start = static_cast<size_t>(WarpRow()) * op.width;
  for (int i = Lane() * P::kSize; i < op.width; i += kWarpSize * P::kSize) {
    const size_t at = (op.gated ? 2 * start : start) + i;
    P x = P::Load(op.x, at);
    const P bias = P::Load(op.bias, i);
    const P gate = op.gated ? P::Load(op.x, at + op.width) : P();
    const P gate_bias = op.gated ? P::Load(op.bias, op.width + i) : P();
#pragma unroll
    for (int k = 0; k < P::kSize; ++k) {
      const float y = Activate(op.activation, x[k] + bias[k]);
      x.Set(k, op.gated ? y * (gate[k] + gate_bias[k]) : y);
    }
    x.Store(op.out, start + i);
  }
}

}  // namespace

void Run(const BiasActivation& op, Context& context) {
  WithPack(op.type, op.width, [&](auto pack) {
    LaunchRows(BiasActivationKernel<decltype(pack)>, "BiasActivation", op.rows, op, context);
  });
}

}  // namespace tercet::cuda
