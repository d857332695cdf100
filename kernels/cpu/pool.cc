#include <algorithm>
#include <cmath>
#include <cstddef>

#include "kernels/cpu/ops.h"

// Highway compiles this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/pool.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tercet::cpu::HWY_NAMESPACE {

// Pools kVectors vectors of columns, which stay in registers while the tokens pass.
template <size_t kVectors, typename D>
void PoolStrip(D d, const Pool& op, TokenRange tokens, size_t column, float* out) {
  constexpr size_t kStep = hn::MaxLanes(D());
  hn::VFromD<D> so_far[kVectors];
  TERCET_UNROLL for (size_t v = 0; v < kVectors; ++v) so_far[v] = hn::Zero(d);
  for (int t = tokens.begin; t < tokens.end; ++t) {
    const size_t index = op.indices != nullptr ? op.indices[t] : t;
    const float* row = AsFloats(op.rows) + index * op.width + column;
    // A table's rows are far apart, so the first strip prefetches a whole later row, even one of
    // the next sequence.
    if (constexpr int kAhead = 8;
        column == 0 && op.indices != nullptr && t + kAhead < op.offsets[op.sequences]) {
      const float* later =
          AsFloats(op.rows) + op.indices[t + kAhead] * static_cast<size_t>(op.width);
      for (int i = 0; i < std::min(op.width, 512); i += 16) __builtin_prefetch(later + i, 0, 2);
    }
    const auto factor = hn::Set(d, op.factors != nullptr ? op.factors[t] : 1);
    if (op.pooling == Pooling::kMax && t > tokens.begin) {
      TERCET_UNROLL for (size_t v = 0; v < kVectors; ++v) so_far[v] =
          hn::Max(so_far[v], hn::Mul(hn::LoadU(d, row + v * kStep), factor));
    } else {
      TERCET_UNROLL for (size_t v = 0; v < kVectors; ++v) so_far[v] =
          hn::MulAdd(hn::LoadU(d, row + v * kStep), factor, so_far[v]);
    }
  }
  TERCET_UNROLL for (size_t v = 0; v < kVectors; ++v)
      hn::StoreU(so_far[v], d, out + column + v * kStep);
}

void RunPool(const Pool& op, Context& /*context*/) {
  const size_t width = op.width;
  for (int s = 0; s < op.sequences; ++s) {
    float* out = op.out + s * width;
    const TokenRange tokens = PooledTokens(op, s);
    size_t i = 0;
    for (; kLanes == 16 && i + 16 * kLanes <= width; i += 16 * kLanes)
      PoolStrip<16>(Floats(), op, tokens, i, out);
    for (; kLanes < 16 && i + 12 * kLanes <= width; i += 12 * kLanes)
      PoolStrip<12>(Floats(), op, tokens, i, out);
    for (; i + 8 * kLanes <= width; i += 8 * kLanes) PoolStrip<8>(Floats(), op, tokens, i, out);
    for (; i + kLanes <= width; i += kLanes) PoolStrip<1>(Floats(), op, tokens, i, out);
    for (; i < width; ++i) PoolStrip<1>(OneFloat(), op, tokens, i, out);
    Scale(out, width, PoolFactor(op.pooling, tokens.end - tokens.begin));
    if (!op.normalize) continue;
    const float squares = SumOf(width, [=](auto d, size_t i) HWY_ATTR {
      return hn::Mul(hn::LoadU(d, out + i), hn::LoadU(d, out + i));
    });
    Scale(out, width, 1 / std::max(std::sqrt(squares), kMinNorm));
  }
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::cpu {

HWY_EXPORT(RunPool);
void Run(const Pool& op, Context& context) { HWY_DYNAMIC_DISPATCH(RunPool)(op, context); }

}  // namespace tercet::cpu
#endif
