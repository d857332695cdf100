#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

// A warp for each head of queries or keys of each token.
template <typename P>
__global__ void RotateKernel(Rotate op) {
  const int token = WarpRow() / (op.heads + op.key_heads);
  const int head = WarpRow() % (op.heads + op.key_heads);
  if (token >= op.tokens) return;
  const size_t size = op.head_size;
  const size_t half = size / 2;
  const size_t start = (static_cast<size_t>(token) * (op.heads + 2 * op.key_heads) + head) * size;
  float factor = 1;
  if (op.scales != nullptr) {
    float squares = 0;
    for (size_t i = Lane(); i < half; i += kWarpSize) {
      const float low = P::Load(op.qkv, start + i)[0];
      const float high = P::Load(op.qkv, start + half + i)[0];
      squares += low * low + high * high;
    }
    factor = rsqrtf(WarpSum(squares) / static_cast<float>(size) + op.epsilon);
  }
  const auto load = [&](size_t i) {
    const float x = P::Load(op.qkv, start + i)[0];
    if (op.scales == nullptr) return x;
    return x * factor * P::Load(op.scales, (head < op.heads ? 0 : size) + i)[0];
  };
  for (size_t i = Lane(); i < half; i += kWarpSize) {
    const float cosine = P::Load(op.rotations, op.positions[token] * size + i)[0];
    const float sine = P::Load(op.rotations, op.positions[token] * size + half + i)[0];
    const float low = load(i);
    const float high = load(half + i);
    P out;
    out.Set(0, low * cosine - high * sine);
    out.Store(op.qkv, start + i);
    out.Set(0, high * cosine + low * sine);
    out.Store(op.qkv, start + half + i);
  }
}

}  // namespace

void Run(const Rotate& op, Context& context) {
  WithElement(op.type, [&](auto element) {
    LaunchRows(RotateKernel<Pack<decltype(element), 1>>, "Rotate",
               op.tokens * (op.heads + op.key_heads), op, context);
  });
}

}  // namespace tercet::cuda
