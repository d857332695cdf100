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

void RunPool(const Pool& op, Context& /*context*/) {
  const size_t width = op.width;
  for (int s = 0; s < op.sequences; ++s) {
    float* out = op.out + s * width;
    std::fill_n(out, width, 0.0F);
    const auto [begin, end] = PooledTokens(op, s);
    for (int t = begin; t < end; ++t) {
      const float* row = AsFloats(op.rows) + (op.indices != nullptr ? op.indices[t] : t) * width;
      const float factor = op.factors != nullptr ? op.factors[t] : 1;
      const bool keep_larger = op.pooling == Pooling::kMax && t > begin;
      ForEachVector(width, [=](auto d, size_t i) HWY_ATTR {
        const auto x = hn::Mul(hn::LoadU(d, row + i), hn::Set(d, factor));
        const auto so_far = hn::LoadU(d, out + i);
        hn::StoreU(keep_larger ? hn::Max(so_far, x) : hn::Add(so_far, x), d, out + i);
      });
    }
    Scale(out, width, PoolFactor(op.pooling, end - begin));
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
