#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

constexpr int kActivationThreads = 256;

// The CPU's fit to the logarithm of the normal tail, which takes half the instructions of erff.
__device__ float Gelu(float x) {
  const float size = fminf(7, fabsf(x));
  const float coefficients[] = {-0.00072048804F, 0.00791631442F, -0.053151063F,
                                -0.458969863F,   -1.15113669F,   -0.999999352F};
  float exponent = 2.76633005e-05F;
#pragma unroll
  for (const float coefficient : coefficients) exponent = exponent * size + coefficient;
  return (x < 0 ? 0 : x) - size * FastExp2(exponent);
}

template <int kCount>
__device__ void Activate(Activation activation, float (&values)[kCount]) {
  const auto apply = [&](const auto& function) {
#pragma unroll
    for (int k = 0; k < kCount; ++k) values[k] = function(values[k]);
  };
  switch (activation) {
    case Activation::kGelu: return apply([](float x) { return Gelu(x); });
    case Activation::kGeluTanh:
      return apply([](float x) {
        return 0.5F * x * (1 + tanhf(0.79788456F * (x + 0.044715F * x * x * x)));
      });
    case Activation::kRelu: return apply([](float x) { return x < 0 ? 0 : x; });
    case Activation::kSilu: return apply([](float x) { return x / (1 + expf(-x)); });
    case Activation::kTanh: return apply([](float x) { return tanhf(x); });
    default: return;
  }
}

// A thread for each pack of the result. No batch has 2^32 of them.
template <typename P>
__global__ void __launch_bounds__(kActivationThreads, 1) BiasActivationKernel(BiasActivation op) {
  const unsigned pack = blockIdx.x * kActivationThreads + threadIdx.x;
  const unsigned row = pack / (op.width / P::kSize);
  if (row >= static_cast<unsigned>(op.rows)) return;
  const size_t column = size_t{pack % (op.width / P::kSize)} * P::kSize;
  const size_t start = size_t{row} * op.width;
  const size_t at = (op.gated ? 2 * start : start) + column;
  P x = P::Load(op.x, at);
  const P gate = op.gated ? P::Load(op.x, at + op.width) : P();
  const P bias = P::Load(op.bias, column);
  float values[P::kSize];
#pragma unroll
  for (int k = 0; k < P::kSize; ++k) values[k] = x[k] + bias[k];
  Activate(op.activation, values);
  if (op.gated) {
    const P gate_bias = P::Load(op.bias, op.width + column);
#pragma unroll
    for (int k = 0; k < P::kSize; ++k) values[k] *= gate[k] + gate_bias[k];
  }
#pragma unroll
  for (int k = 0; k < P::kSize; ++k) x.Set(k, values[k]);
  x.Store(op.out, start + column);
}

}  // namespace

void Run(const BiasActivation& op, Context& context) {
  WithPack(op.type, op.width, [&](auto pack) {
    using P = decltype(pack);
    Launch(BiasActivationKernel<P>, "BiasActivation",
           Blocks(int64_t{op.rows} * (op.width / P::kSize), kActivationThreads), kActivationThreads,
           op, context);
  });
}

}  // namespace tercet::cuda
