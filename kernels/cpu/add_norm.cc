#include <cmath>
#include <cstddef>

#include "kernels/cpu/ops.h"

// Highway compiles this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/add_norm.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tercet::cpu::HWY_NAMESPACE {

void RunAddNorm(const AddNorm& op, Context& /*context*/) {
  const size_t width = op.width;
  const auto count = static_cast<float>(op.width);
  for (size_t start = 0; start < op.rows * width; start += width) {
    float* row = AsFloats(op.state) + start;
    const float mean =
        SumOf(width,
              [=](auto d, size_t i) HWY_ATTR {
                auto x = hn::LoadU(d, row + i);
                if (op.update != nullptr) {
                  x = hn::Add(x, hn::Add(hn::LoadU(d, AsFloats(op.update) + start + i),
                                         hn::LoadU(d, AsFloats(op.bias) + i)));
                  hn::StoreU(x, d, row + i);
                }
                return x;
              }) /
        count;
    const float variance = SumOf(width,
                                 [=](auto d, size_t i) HWY_ATTR {
                                   const auto centred =
                                       hn::Sub(hn::LoadU(d, row + i), hn::Set(d, mean));
                                   return hn::Mul(centred, centred);
                                 }) /
                           count;
    const float factor = 1 / std::sqrt(variance + op.epsilon);
    ForEachVector(width, [=](auto d, size_t i) HWY_ATTR {
      const auto x = hn::Mul(hn::Sub(hn::LoadU(d, row + i), hn::Set(d, mean)), hn::Set(d, factor));
      hn::StoreU(
          hn::MulAdd(x, hn::LoadU(d, AsFloats(op.scale) + i), hn::LoadU(d, AsFloats(op.shift) + i)),
          d, row + i);
    });
  }
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::cpu {

HWY_EXPORT(RunAddNorm);
void Run(const AddNorm& op, Context& context) { HWY_DYNAMIC_DISPATCH(RunAddNorm)(op, context); }

}  // namespace tercet::cpu
#endif
