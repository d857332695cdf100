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

// x * P(X <= x) for a normal X. The polynomial is a minimax fit to the tail's logarithm, and puts
// the result within 2e-7. Past 7 the tail is too small to matter.
template <typename D, typename V>
HWY_INLINE V Gelu(D d, V x) {
  const V size = hn::Min(hn::Set(d, 7.0F), hn::Abs(x));
  const V tail =
      Exp2OfNegative(d, Polynomial(d, size, 2.76633005e-05F, -0.00072048804F, 0.00791631442F,
                                   -0.053151063F, -0.458969863F, -1.15113669F, -0.999999352F));
  return hn::NegMulAdd(size, tail, hn::Max(hn::Zero(d), x));
}

// 1 / (1 + e^-x)
template <typename D, typename V>
HWY_INLINE V Sigmoid(D d, V x) {
  const V one = hn::Set(d, 1.0F);
  const V e = Exp2OfNegative(d, hn::Mul(hn::Abs(x), hn::Set(d, -kLog2E)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, hn::Zero(d)), e, one), hn::Add(one, e));
}

template <Activation kActivation, typename D, typename V>
HWY_INLINE V Activate(D d, V x) {
  switch (kActivation) {
    case Activation::kGelu: return Gelu(d, x);
    // x * (1 + tanh(u)) / 2 is x * sigmoid(2u).
    case Activation::kGeluTanh: {
      const V slope = Polynomial(d, hn::Mul(x, x), 1.59576912F * 0.044715F, 1.59576912F);
      return hn::Mul(x, Sigmoid(d, hn::Mul(x, slope)));
    }
    case Activation::kRelu: return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d)), x);
    case Activation::kSilu: return hn::Mul(x, Sigmoid(d, x));
    case Activation::kTanh: return Polynomial(d, Sigmoid(d, hn::Add(x, x)), 2.0F, -1.0F);
    default: return x;
  }
}

template <Activation kActivation>
void ActivateRow(const BiasActivation& op, size_t row) {
  const size_t width = op.width;
  const bool gated = op.gated;
  const float* x = AsFloats(op.x) + row * (gated ? 2 * width : width);
  const float* bias = AsFloats(op.bias);
  float* out = AsFloats(op.out) + row * width;
  ForEachVector(width, [=](auto d, size_t i) HWY_ATTR {
    auto y = Activate<kActivation>(d, hn::Add(hn::LoadU(d, x + i), hn::LoadU(d, bias + i)));
    if (gated) y = hn::Mul(y, hn::Add(hn::LoadU(d, x + width + i), hn::LoadU(d, bias + width + i)));
    hn::StoreU(y, d, out + i);
  });
}

void RunBiasActivation(const BiasActivation& op, Context& context) {
  using enum Activation;
  constexpr void (*kRows[])(const BiasActivation&, size_t) = {
      ActivateRow<kNone>, ActivateRow<kGelu>, ActivateRow<kGeluTanh>,
      ActivateRow<kRelu>, ActivateRow<kSilu>, ActivateRow<kTanh>};
  const auto activate = kRows[static_cast<int>(op.activation)];
  ForEachRow(context, op.rows, [&](size_t row) { activate(op, row); });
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
