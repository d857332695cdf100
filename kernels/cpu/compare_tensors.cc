#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/cpu/ops.h"

// Highway compiles this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/compare_tensors.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tercet::cpu::HWY_NAMESPACE {

using Doubles = hn::ScalableTag<double>;

// The vector code can only prove that a block agrees. Any other block goes to the scalar rule,
// which decides. Blocks are small, so that one NaN slows few of its neighbours.
constexpr uint32_t kBlock = 64;

template <typename D, typename T>
HWY_INLINE auto LoadAs(D d, const T* from) {
  if constexpr (sizeof(T) == sizeof(hn::TFromD<D>)) {
    return hn::LoadU(d, from);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<T, D>(), from));
  }
}

// If the whole block is finite and within bounds, counts its unequal pairs and returns true.
template <typename D, typename E, typename A>
HWY_INLINE bool BlockAgrees(D d, const E* expected, const A* actual, const Tolerance& tolerance,
                            uint64_t& tolerated) {
  using T = hn::TFromD<D>;
  const auto relative = hn::Set(d, static_cast<T>(tolerance.relative));
  const auto absolute = hn::Set(d, static_cast<T>(tolerance.absolute));
  auto agree = hn::Eq(relative, relative);
  uint64_t equal = 0;
  for (size_t i = 0; i < kBlock; i += hn::Lanes(d)) {
    const auto e = LoadAs(d, expected + i);
    const auto a = LoadAs(d, actual + i);
    const auto distance = hn::Abs(hn::Sub(e, a));
    const auto bound = tolerance.symmetric
                           ? hn::Max(hn::Mul(relative, hn::Max(hn::Abs(e), hn::Abs(a))), absolute)
                           : hn::Add(hn::Mul(relative, hn::Abs(e)), absolute);
    agree = hn::And(agree, hn::And(hn::Le(distance, bound),
                                   hn::Lt(distance, hn::Set(d, static_cast<T>(kInfinity)))));
    if (!tolerance.signed_zeros_equal) agree = hn::AndNot(hn::Eq(e, hn::Zero(d)), agree);
    equal += hn::CountTrue(d, hn::Eq(e, a));
  }
  if (!hn::AllTrue(d, agree)) return false;
  tolerated += kBlock - equal;
  return true;
}

// Calls `use` with the block of floats at `first`, widened if vectors cannot load it.
template <typename Use>
HWY_INLINE bool WithBlock(const void* data, DType type, uint32_t first, const Use& use) {
  if (type == DType::kFloat64) return use(static_cast<const double*>(data) + first);
  if (type == DType::kFloat32) return use(static_cast<const float*>(data) + first);
  const uint16_t* bits = static_cast<const uint16_t*>(data) + first;
  float wide[kBlock];
  if (type == DType::kFloat16) {
    for (size_t i = 0; i < kBlock; ++i) wide[i] = Float16ToFloat(bits[i]);
  } else {
    for (size_t i = 0; i < kBlock; ++i) wide[i] = BFloat16ToFloat(bits[i]);
  }
  return use(static_cast<const float*>(wide));
}

bool Agrees(const TensorSegment& segment, uint32_t first, uint64_t& tolerated) {
  const bool floats = IsFloat(segment.expected_type) && IsFloat(segment.actual_type);
  if (segment.expected_type == segment.actual_type && (!floats || segment.tolerance.nan_equal)) {
    const size_t size = SizeOf(segment.expected_type);
    if (std::memcmp(static_cast<const char*>(segment.expected) + first * size,
                    static_cast<const char*>(segment.actual) + first * size, kBlock * size) == 0) {
      return true;
    }
  }
  if (segment.tolerance.arithmetic == DType::kFloat32) {
    return BlockAgrees(Floats(), static_cast<const float*>(segment.expected) + first,
                       static_cast<const float*>(segment.actual) + first, segment.tolerance,
                       tolerated);
  }
  return floats && segment.tolerance.arithmetic == DType::kFloat64 &&
         WithBlock(
             segment.expected, segment.expected_type, first, [&](const auto* expected) HWY_ATTR {
               return WithBlock(
                   segment.actual, segment.actual_type, first, [&](const auto* actual) HWY_ATTR {
                     return BlockAgrees(Doubles(), expected, actual, segment.tolerance, tolerated);
                   });
             });
}

void RunCompareTensors(const CompareTensors& op, Context& /*context*/) {
  for (int s = 0; s < op.count; ++s) {
    const TensorSegment segment = op.segments[s];
    Findings findings = Findings::None();
    for (uint32_t first = 0; first < segment.count; first += kBlock) {
      const uint32_t end = std::min(first + kBlock, segment.count);
      if (end - first == kBlock && Agrees(segment, first, findings.tolerated)) continue;
      for (uint32_t i = first; i < end; ++i) findings.Add(segment, i);
    }
    op.out[s] = findings;
  }
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::cpu {

HWY_EXPORT(RunCompareTensors);
void Run(const CompareTensors& op, Context& context) {
  HWY_DYNAMIC_DISPATCH(RunCompareTensors)(op, context);
}

}  // namespace tercet::cpu
#endif
