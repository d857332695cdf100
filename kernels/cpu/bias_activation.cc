#include <cstddef>

#include "kernels/cpu/ops.h"

// Highway compiles this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/bias_activation.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tercet::cpu::HWY_NAMESPACE {

// x * P(X <= x) for a normal X. The tail is formula 7.1.26 of Abramowitz and
// Stegun, which is within 1.5e-7 of erfc.
template <typename D, typename V>
HWY_INLINE V Gelu(D d, V x) {
  const V one = hn::Set(d, 1.0F);
  const V z = hn::Mul(hn::Abs(x), hn::Set(d, 0.70710678F));
  const V t = hn::Div(one, hn::MulAdd(z, hn::Set(d, 0.3275911F), one));
  V series = hn::MulAdd(t, hn::Set(d, 1.061405429F), hn::Set(d, -1.453152027F));
  series = hn::MulAdd(t, series, hn::Set(d, 1.421413741F));
  series = hn::MulAdd(t, series, hn::Set(d, -0.284496736F));
  series = hn::MulAdd(t, series, hn::Set(d, 0.254829592F));
  const V tail = hn::Mul(hn::Mul(hn::Mul(t, hn::Set(d, 0.5F)), series),
                         ExpOfNegative(d, hn::Neg(hn::Mul(z, z))));
  return hn::Mul(x, hn::IfThenElse(hn::Lt(x, hn::Zero(d)), tail, hn::Sub(one, tail)));
}

// x * (1 + tanh(u)) / 2, which is x * sigmoid(2u).
template <typename D, typename V>
HWY_INLINE V GeluTanh(D d, V x) {
  const V one = hn::Set(d, 1.0F);
  const V cubic = hn::MulAdd(hn::Mul(x, x), hn::Set(d, 0.044715F), one);
  const V e = ExpOfNegative(d, hn::Mul(hn::Mul(hn::Abs(x), cubic), hn::Set(d, -1.59576912F)));
  return hn::Div(hn::Mul(x, hn::IfThenElse(hn::Lt(x, hn::Zero(d)), e, one)), hn::Add(one, e));
}

template <Activation kActivation>
void Apply(const BiasActivation& op) {
  const size_t width = op.width;
  const float* bias = AsFloats(op.bias);
  for (float* row = AsFloats(op.x); row < AsFloats(op.x) + op.rows * width; row += width) {
    ForEachVector(width, [=](auto d, size_t i) HWY_ATTR {
      auto x = hn::Add(hn::LoadU(d, row + i), hn::LoadU(d, bias + i));
      if constexpr (kActivation == Activation::kGelu) x = Gelu(d, x);
      if constexpr (kActivation == Activation::kGeluTanh) x = GeluTanh(d, x);
      if constexpr (kActivation == Activation::kRelu)
        x = hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d)), x);
      hn::StoreU(x, d, row + i);
    });
  }
}

void RunBiasActivation(const BiasActivation& op, Context& /*context*/) {
  switch (op.activation) {
    case Activation::kNone: return Apply<Activation::kNone>(op);
    case Activation::kGelu: return Apply<Activation::kGelu>(op);
    case Activation::kGeluTanh: return Apply<Activation::kGeluTanh>(op);
    case Activation::kRelu: return Apply<Activation::kRelu>(op);
  }
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::cpu {

HWY_EXPORT(RunBiasActivation);
void Run(const BiasActivation& op, Context& context) {
  HWY_DYNAMIC_DISPATCH(RunBiasActivation)(op, context);
}

}  // namespace tercet::cpu
#endif
