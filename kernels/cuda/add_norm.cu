#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

// The sum that is normalised, at column `i` of the row that begins at `start`.
template <typename P>
__device__ void LoadSum(const AddNorm& op, size_t start, int i, float (&x)[P::kSize]) {
  const P state = P::Load(op.state, start + i);
  const P update = op.update != nullptr ? P::Load(op.update, start + i) : P();
  const P bias = op.update != nullptr ? P::Load(op.bias, i) : P();
#pragma unroll
  for (int k = 0; k < P::kSize; ++k) x[k] = state[k] + (update[k] + bias[k]);
}

// Each pass adds the inputs again, reading them from the cache. That way the sum is normalised
// before it is rounded, and a row may have any width.
template <typename P>
__global__ void AddNormKernel(AddNorm op) {
  if (WarpRow() >= op.rows) return;
  constexpr int kStep = kWarpSize * P::kSize;
  const size_t start = static_cast<size_t>(WarpRow()) * op.width;
  float x[P::kSize];
  float sum = 0;
  for (int i = Lane() * P::kSize; i < op.width; i += kStep) {
    LoadSum<P>(op, start, i, x);
    for (const float value : x) sum += value;
  }
  const float mean = op.centred ? WarpSum(sum) / static_cast<float>(op.width) : 0;
  float squares = 0;
  for (int i = Lane() * P::kSize; i < op.width; i += kStep) {
    LoadSum<P>(op, start, i, x);
    for (const float value : x) squares += (value - mean) * (value - mean);
  }
  const float factor = rsqrtf(WarpSum(squares) / static_cast<float>(op.width) + op.epsilon);
  for (int i = Lane() * P::kSize; i < op.width; i += kStep) {
    LoadSum<P>(op, start, i, x);
    P out = P::Load(op.scale, i);
    const P shift = P::Load(op.shift, i);
#pragma unroll
    for (int k = 0; k < P::kSize; ++k) out.Set(k, (x[k] - mean) * factor * out[k] + shift[k]);
    out.Store(op.out, start + i);
    if (op.out == op.state) continue;
#pragma unroll
    for (int k = 0; k < P::kSize; ++k) out.Set(k, x[k]);
    out.Store(op.state, start + i);
  }
}

}  // namespace

void Run(const AddNorm& op, Context& context) {
  WithPack(op.type, op.width, [&](auto pack) {
    LaunchRows(AddNormKernel<decltype(pack)>, "AddNorm", op.rows, op, context);
  });
}

}  // namespace tercet::cuda
