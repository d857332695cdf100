#include "kernels/cuda/launch.h"

namespace tercet::cuda {
namespace {

__device__ float Activate(Activation activation, float x) {
  switch (activation) {
    case Activation::kGelu: return 0.5F * x * (1 + erff(x * 0.70710678F));
    case Activation::kGeluTanh:
      return 0.5F * x * (1 + tanhf(0.79788456F * (x + 0.044715F * x * x * x)));
    case Activation::kRelu: return x < 0 ? 0 : x;
    default: return x;
  }
}

__global__ void BiasActivationKernel(BiasActivation op) {
  if (WarpRow() >= op.rows) return;
  float* row = op.x + static_cast<size_t>(WarpRow()) * op.width;
  for (int i = Lane(); i < op.width; i += kWarpSize)
    row[i] = Activate(op.activation, row[i] + op.bias[i]);
}

}  // namespace

void Run(const BiasActivation& op, Context& context) {
  LaunchRows(BiasActivationKernel, "BiasActivation", op.rows, op, context);
}

}  // namespace tercet::cuda
