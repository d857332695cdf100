// Vector helpers. Included once for each instruction set, hence the toggling guard.

#if defined(TERCET_KERNELS_CPU_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_KERNELS_CPU_VECTORS_INL_H_
#undef TERCET_KERNELS_CPU_VECTORS_INL_H_
#else
#define TERCET_KERNELS_CPU_VECTORS_INL_H_
#endif

#include <cstddef>

#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using OneFloat = hn::CappedTag<float, 1>;

// Calls body(d, i) over [0, count): by whole vectors, then lane by lane.
template <typename Body>
HWY_INLINE void ForEachVector(size_t count, const Body& body) {
  const size_t lanes = hn::Lanes(Floats());
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) body(Floats(), i);
  for (; i < count; ++i) body(OneFloat(), i);
}

// The sum of the vectors term(d, i) over [0, count).
template <typename Term>
HWY_INLINE float SumOf(size_t count, const Term& term) {
  const Floats d;
  const size_t lanes = hn::Lanes(d);
  auto sums = hn::Zero(d);
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) sums = hn::Add(sums, term(d, i));
  float sum = hn::GetLane(hn::SumOfLanes(d, sums));
  for (; i < count; ++i) sum += hn::GetLane(term(OneFloat(), i));
  return sum;
}

HWY_INLINE void Scale(float* row, size_t width, float factor) {
  ForEachVector(width, [=](auto d, size_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, row + i), hn::Set(d, factor)), d, row + i);
  });
}

// e^x for x <= 0. The floor keeps subnormals, which are slow, out of later products.
template <typename D, typename V>
HWY_INLINE V ExpOfNegative(D d, V x) {
  const auto floor = hn::Set(d, -60.0F);
  return hn::IfThenZeroElse(hn::Lt(x, floor), hn::Exp(d, hn::Max(floor, x)));
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
