#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

// A lane keeps this many packs in registers, which is a row of 1,024 in half precision.
constexpr int kHeldPacks = 4;

// A warp for each row. The sum is normalised before it is rounded. A row that is too wide for the
// registers is read again, from the cache, for each of the three passes.
template <typename P>
__global__ void __launch_bounds__(kRowsPerBlock* kWarpSize, 1) AddNormKernel(AddNorm op) {
  if (WarpRow() >= op.rows) return;
  constexpr int kStep = kWarpSize * P::kSize;
  const size_t start = static_cast<size_t>(WarpRow()) * op.width;
  float sums[kHeldPacks][P::kSize];
  const auto for_each_pack = [&](bool load, const auto& visit) {
    for (int first = Lane() * P::kSize; first < op.width; first += kHeldPacks * kStep) {
      if (load) {
#pragma unroll
        for (int held = 0; held < kHeldPacks; ++held) {
          const int i = first + held * kStep;
          const P state = i < op.width ? P::Load(op.state, start + i) : P();
          const P bias = i < op.width && op.bias != nullptr ? P::Load(op.bias, i) : P();
#pragma unroll
          for (int k = 0; k < P::kSize; ++k) sums[held][k] = state[k] + bias[k];
        }
      }
#pragma unroll
      for (int held = 0; held < kHeldPacks; ++held) {
        if (first + held * kStep < op.width) visit(first + held * kStep, sums[held]);
      }
    }
  };
  const bool wide = op.width > kHeldPacks * kStep;

  float sum = 0;
  for_each_pack(true, [&](int /*i*/, const auto& x) {
    for (const float value : x) sum += value;
  });
  const float mean = op.centred ? WarpSum(sum) / static_cast<float>(op.width) : 0;
  float squares = 0;
  for_each_pack(wide, [&](int /*i*/, const auto& x) {
    for (const float value : x) squares += (value - mean) * (value - mean);
  });
  const float factor = rsqrtf(WarpSum(squares) / static_cast<float>(op.width) + op.epsilon);
  for_each_pack(wide, [&](int i, const auto& x) {
    P out = P::Load(op.scale, i);
    const P shift = P::Load(op.shift, i);
#pragma unroll
    for (int k = 0; k < P::kSize; ++k) out.Set(k, (x[k] - mean) * factor * out[k] + shift[k]);
    out.Store(op.out, start + i);
    if (op.out == op.state || op.bias == nullptr) return;
#pragma unroll
    for (int k = 0; k < P::kSize; ++k) out.Set(k, x[k]);
    out.Store(op.state, start + i);
  });
}

}  // namespace

void Run(const AddNorm& op, Context& context) {
  WithPack(op.type, op.width, [&](auto pack) {
    LaunchRows(AddNormKernel<decltype(pack)>, "AddNorm", op.rows, op, context);
  });
}

}  // namespace tercet::cuda
