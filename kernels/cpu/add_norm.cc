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

void NormalizeRow(const AddNorm& op, size_t start) {
  const size_t width = op.width;
  const auto count = static_cast<float>(op.width);
  float* row = AsFloats(op.state) + start;
  const float sum = SumOf(width, [=](auto d, size_t i) HWY_ATTR {
    auto x = hn::LoadU(d, row + i);
    if (op.bias != nullptr) {
      x = hn::Add(x, hn::LoadU(d, AsFloats(op.bias) + i));
      hn::StoreU(x, d, row + i);
    }
    return x;
  });
  const float mean = op.centred ? sum / count : 0;
  const float squares = SumOf(width, [=](auto d, size_t i) HWY_ATTR {
    const auto centred = hn::Sub(hn::LoadU(d, row + i), hn::Set(d, mean));
    return hn::Mul(centred, centred);
  });
  const float factor = 1 / std::sqrt(squares / count + op.epsilon);
  ForEachVector(width, [=](auto d, size_t i) HWY_ATTR {
    const auto x = hn::Mul(hn::Sub(hn::LoadU(d, row + i), hn::Set(d, mean)), hn::Set(d, factor));
    hn::StoreU(
        hn::MulAdd(x, hn::LoadU(d, AsFloats(op.scale) + i), hn::LoadU(d, AsFloats(op.shift) + i)),
        d, AsFloats(op.out) + start + i);
  });
}

void RunAddNorm(const AddNorm& op, Context& context) {
  ForEachRow(context, op.rows, [&](size_t row) { NormalizeRow(op, row * op.width); });
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::cpu {

HWY_EXPORT(RunAddNorm);
void Run(const AddNorm& op, Context& context) { HWY_DYNAMIC_DISPATCH(RunAddNorm)(op, context); }

}  // namespace tercet::cpu
#endif
