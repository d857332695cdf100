#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

// How many neighbouring lanes share a head. Each takes a pack from both of its halves.
TERCET_HD int LanesPerHead(int head_size, int pack_size) {
  int lanes = 1;
  while (lanes < kWarpSize && 2 * lanes * pack_size < head_size) lanes *= 2;
  return lanes;
}

template <typename P>
__global__ void __launch_bounds__(kRowsPerBlock* kWarpSize, 1) RotateKernel(Rotate op) {
  const int lanes = LanesPerHead(op.head_size, P::kSize);
  const int task = WarpRow() * (kWarpSize / lanes) + Lane() / lanes;
  const int token = task / (op.heads + op.key_heads);
  const int head = task % (op.heads + op.key_heads);
  const int size = op.head_size;
  const int half = size / 2;
  const size_t start = (static_cast<size_t>(token) * (op.heads + 2 * op.key_heads) + head) * size;
  // Lanes past the last token have nothing to read, but must reach the shuffles.
  const int first = token < op.tokens ? Lane() % lanes * P::kSize : half;
  const int step = lanes * P::kSize;

  float factor = 1;
  if (op.scales != nullptr) {
    float squares = 0;
    for (int i = first; i < half; i += step) {
      const P low = P::Load(op.qkv, start + i);
      const P high = P::Load(op.qkv, start + half + i);
#pragma unroll
      for (int k = 0; k < P::kSize; ++k) squares += low[k] * low[k] + high[k] * high[k];
    }
    factor = rsqrtf(WarpSum(squares, lanes) / static_cast<float>(size) + op.epsilon);
  }
  const auto load = [&](int i, float(&x)[P::kSize]) {
    const P values = P::Load(op.qkv, start + i);
    const P scales =
        op.scales != nullptr ? P::Load(op.scales, (head < op.heads ? 0 : size) + i) : P();
#pragma unroll
    for (int k = 0; k < P::kSize; ++k)
      x[k] = op.scales != nullptr ? values[k] * factor * scales[k] : values[k];
  };
  for (int i = first; i < half; i += step) {
    const size_t angles = static_cast<size_t>(op.positions[token]) * size + i;
    const P cosines = P::Load(op.rotations, angles);
    const P sines = P::Load(op.rotations, angles + half);
    float low[P::kSize];
    float high[P::kSize];
    load(i, low);
    load(half + i, high);
    P new_low;
    P new_high;
#pragma unroll
    for (int k = 0; k < P::kSize; ++k) {
      new_low.Set(k, low[k] * cosines[k] - high[k] * sines[k]);
      new_high.Set(k, high[k] * cosines[k] + low[k] * sines[k]);
    }
    new_low.Store(op.qkv, start + i);
    new_high.Store(op.qkv, start + half + i);
  }
}

}  // namespace

void Run(const Rotate& op, Context& context) {
  WithPack(op.type, op.head_size / 2, [&](auto pack) {
    using P = decltype(pack);
    const unsigned warps = Blocks(int64_t{op.tokens} * (op.heads + op.key_heads),
                                  kWarpSize / LanesPerHead(op.head_size, P::kSize));
    LaunchRows(RotateKernel<P>, "Rotate", static_cast<int>(warps), op, context);
  });
}

}  // namespace tercet::cuda
