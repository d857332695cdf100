#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

constexpr int kPoolWarps = 4;
constexpr int kPoolThreads = kPoolWarps * kWarpSize;

// Unlike fmaxf it keeps a NaN, so that the host sees an overflow.
__device__ float Combine(Pooling pooling, float a, float b) {
  if (pooling != Pooling::kMax) return a + b;
  return a > b || a != a ? a : b;
}

// A block for each sequence. Its warps share the tokens, a strip of columns at a time. Without the
// second launch bound, ptxas spills registers on some GPUs, to fit more blocks.
template <typename P>
__global__ void __launch_bounds__(kPoolThreads, 1) PoolKernel(Pool op) {
  constexpr int kStrip = kWarpSize * P::kSize;
  __shared__ float partial[kPoolWarps][kStrip];
  const int warp = static_cast<int>(threadIdx.y);
  const int thread = warp * kWarpSize + Lane();
  const size_t width = op.width;
  float* out = op.out + blockIdx.x * width;
  const TokenRange tokens = PooledTokens(op, static_cast<int>(blockIdx.x));
  const float nothing =
      op.pooling == Pooling::kMax && tokens.begin < tokens.end ? -HUGE_VALF : 0.0F;
  float squares = 0;
  for (int strip = 0; strip < op.width; strip += kStrip) {
    const int column = strip + Lane() * P::kSize;
    float values[P::kSize];
    for (float& value : values) value = nothing;
    for (int t = tokens.begin + warp; t < tokens.end && column < op.width; t += kPoolWarps) {
      const P x = P::Load(op.rows, (op.indices != nullptr ? op.indices[t] : t) * width + column);
      const float factor = op.factors != nullptr ? op.factors[t] : 1.0F;
#pragma unroll
      for (int k = 0; k < P::kSize; ++k) values[k] = Combine(op.pooling, values[k], x[k] * factor);
    }
#pragma unroll
    for (int k = 0; k < P::kSize; ++k) partial[warp][Lane() * P::kSize + k] = values[k];
    __syncthreads();
    for (int i = thread; i < kStrip && strip + i < op.width; i += kPoolThreads) {
      float value = partial[0][i];
      for (int other = 1; other < kPoolWarps; ++other)
        value = Combine(op.pooling, value, partial[other][i]);
      value *= PoolFactor(op.pooling, tokens.end - tokens.begin);
      out[strip + i] = value;
      squares += value * value;
    }
    __syncthreads();
  }
  if (!op.normalize) return;
  squares = WarpSum(squares);
  if (Lane() == 0) partial[warp][0] = squares;
  __syncthreads();
  squares = 0;
  for (const auto& row : partial) squares += row[0];
  for (int i = thread; i < op.width; i += kPoolThreads) out[i] /= fmaxf(sqrtf(squares), kMinNorm);
}

}  // namespace

void Run(const Pool& op, Context& context) {
  WithPack(op.type, op.width, [&](auto pack) {
    Launch(PoolKernel<decltype(pack)>, "Pool", op.sequences, dim3(kWarpSize, kPoolWarps), op,
           context);
  });
}

}  // namespace tercet::cuda
