// Otherwise GCC copies the sums around the int8 instructions, and spills them.
#ifndef __clang__
#pragma GCC optimize("no-tree-coalesce-vars")
#endif

#include "kernels/screen.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/cpu/panels.h"
#include "kernels/vector_math.h"

// Highway compiles this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/screen.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "kernels/cpu/tiles-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tercet::cpu::HWY_NAMESPACE {

template <typename Steps>
struct BoundArithmetic : Steps {
  HWY_INLINE hn::Vec<Floats> Finish(hn::Vec<Ints> sum, size_t query, size_t row) const {
    const Floats d;
    const auto whole = hn::ConvertTo(d, hn::Sub(sum, hn::LoadU(Ints(), sums + row)));
    auto bound = hn::MulAdd(hn::Set(d, stats[query].norm), hn::LoadU(d, errors + row),
                            hn::LoadU(d, offsets + row));
    bound = hn::MulAdd(hn::Set(d, stats[query].error), hn::LoadU(d, norms + row), bound);
    return hn::MulAdd(hn::Mul(whole, hn::LoadU(d, scales + row)), hn::Set(d, stats[query].scale),
                      bound);
  }

  const QueryCodes::Stats* stats;
  const int32_t* sums;
  const float* scales;
  const float* errors;
  const float* norms;
  const float* offsets;
};

template <typename Steps>
void ScreenWith(const QueryCodes& queries, Range which, const RowCodes& rows, Range block,
                float* out) {
  const size_t at = block.begin;
  const size_t steps = PanelShape{rows.dimensions, rows.count, DType::kInt8}.steps();
  const BoundArithmetic<Steps> arithmetic = {{},
                                             &queries.stats[which.begin],
                                             &rows.sums[at],
                                             &rows.scales[at],
                                             &rows.errors[at],
                                             &rows.norms[at],
                                             &rows.offsets[at]};
  const Product<int32_t> product = {.x = queries.words.data() + which.begin * queries.stride,
                                    .x_stride = queries.stride,
                                    .panels = rows.panels.data() + at * steps,
                                    .panel_stride = steps * kPanel,
                                    .steps = steps,
                                    .rows = which.size(),
                                    .columns = block.size(),
                                    .out = out,
                                    .out_stride = block.size(),
                                    .prefetch = true};
  Multiply(arithmetic, product, 0, block.size());
}

void ScreenBlock(const QueryCodes& queries, Range which, const RowCodes& rows, Range block,
                 float* out) {
  if (HasInt8Dot()) {
    ScreenWith<Int8Steps<(kLanes == kPanel)>>(queries, which, rows, block, out);
  } else if (rows.short_sums) {
    ScreenWith<ShortSteps>(queries, which, rows, block, out);
  } else {
    ScreenWith<Int8Steps<false>>(queries, which, rows, block, out);
  }
}

float GreatestOf(const float* values, size_t count, bool magnitudes) {
  const Floats d;
  auto peaks = hn::Set(d, -HUGE_VALF);
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const auto x = hn::LoadU(d, values + i);
    peaks = hn::Max(peaks, magnitudes ? hn::Abs(x) : x);
  }
  float peak = hn::GetLane(hn::MaxOfLanes(d, peaks));
  for (; i < count; ++i) peak = std::max(peak, magnitudes ? std::abs(values[i]) : values[i]);
  return peak;
}

// Rounds a vector to integers from -most to most, in steps of at least `least_scale`. Returns the
// value of one step, and upper bounds on the norms of the vector and of its rounding error.
QueryCodes::Stats Round(const float* vector, size_t count, float most, float least_scale,
                        int8_t* out) {
  const float largest = GreatestOf(vector, count, true);
  const float scale = std::max(std::max(largest, 1e-30F) / most, least_scale);
  const float inverse = 1 / scale;
  // The values are measured in steps, so that no square underflows.
  const Floats d;
  auto error_sums = hn::Zero(d);
  auto square_sums = hn::Zero(d);
  const auto round = [&](const float* from, int8_t* to) HWY_ATTR {
    const auto x = hn::Mul(hn::LoadU(d, from), hn::Set(d, inverse));
    const auto level = hn::NearestInt(x);
    const hn::Rebind<int8_t, Floats> bytes;
    hn::StoreU(hn::DemoteTo(bytes, level), bytes, to);
    const auto error = hn::Sub(x, hn::ConvertTo(d, level));
    error_sums = hn::Add(error_sums, hn::Mul(error, error));
    square_sums = hn::Add(square_sums, hn::Mul(x, x));
  };
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) round(vector + i, out + i);
  if (i < count) {
    float last[kLanes] = {};
    int8_t rounded[kLanes];
    std::copy(vector + i, vector + count, last);
    round(last, rounded);
    std::copy_n(rounded, count - i, out + i);
  }
  const float errors = hn::GetLane(hn::SumOfLanes(d, error_sums));
  const float squares = hn::GetLane(hn::SumOfLanes(d, square_sums));
  // A sum of 2^14 floats has a relative error under 2^-10. The last term covers the few roundings
  // of each element here, and of each product in BoundDotProducts.
  const float norm = std::sqrt(squares) * 1.002F;
  return {scale, norm * scale, (std::sqrt(errors) * 1.002F + norm * 0x1p-20F) * scale};
}

size_t AtLeast(std::span<const float> values, float floor, uint32_t* indices) {
  const Floats d;
  size_t found = 0;
  size_t i = 0;
  for (; i + 64 <= values.size(); i += 64) {
    uint64_t bits = 0;
    TERCET_UNROLL for (size_t k = 0; k < 64; k += kLanes) {
      uint8_t bytes[8] = {};
      hn::StoreMaskBits(d, hn::Ge(hn::LoadU(d, &values[i + k]), hn::Set(d, floor)), bytes);
      bits |= std::bit_cast<uint64_t>(bytes) << k;
    }
    for (; bits != 0; bits &= bits - 1) indices[found++] = i + std::countr_zero(bits);
  }
  for (; i < values.size(); ++i) {
    if (values[i] >= floor) indices[found++] = i;
  }
  return found;
}

size_t Greatest(std::span<const float> values) {
  const Floats d;
  const float peak = GreatestOf(values.data(), values.size(), false);
  // This loop does not branch on the values, since the branch would be mispredicted.
  auto indices = hn::Zero(d);
  size_t i = 0;
  for (auto next = hn::Iota(d, 0); i + kLanes <= values.size(); i += kLanes) {
    indices = hn::IfThenElse(hn::Eq(hn::LoadU(d, &values[i]), hn::Set(d, peak)), next, indices);
    next = hn::Add(next, hn::Set(d, kLanes));
  }
  for (; i < values.size(); ++i) {
    if (values[i] == peak) return i;
  }
  return static_cast<size_t>(hn::GetLane(hn::MaxOfLanes(d, indices)));
}

// The compiler vectorises this sum. Its order of addition is fixed, so every processor gives the
// same bits.
template <typename Term>
HWY_INLINE double SumInOrder(size_t count, const Term& term) {
  constexpr size_t kSums = 32;
  double sums[kSums] = {};
  size_t i = 0;
  for (; i + kSums <= count; i += kSums) {
    for (size_t k = 0; k < kSums; ++k) sums[k] += term(i + k);
  }
  for (size_t k = 0; i < count; ++i) sums[k++] += term(i);
  TERCET_UNROLL for (size_t half = kSums / 2; half > 0; half /= 2) {
    for (size_t k = 0; k < half; ++k) sums[k] += sums[k + half];
  }
  return sums[0];
}

double DotOf(const float* a, const float* b, size_t count) {
  return SumInOrder(count, [=](size_t i) HWY_ATTR { return double{a[i]} * b[i]; });
}

double DistanceOf(const float* a, const float* b, size_t count) {
  return SumInOrder(
      count, [=](size_t i) HWY_ATTR { return (double{a[i]} - b[i]) * (double{a[i]} - b[i]); });
}

float RoughDistanceOf(const float* a, const float* b, size_t count) {
  const Floats d;
  hn::Vec<Floats> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  size_t i = 0;
  while (i + 4 * kLanes <= count) {
    TERCET_UNROLL for (auto& sum : sums) {
      const auto gap = hn::Sub(hn::LoadU(d, a + i), hn::LoadU(d, b + i));
      sum = hn::MulAdd(gap, gap, sum);
      i += kLanes;
    }
  }
  float sum =
      hn::GetLane(hn::SumOfLanes(d, hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]))));
  for (; i < count; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

void AddTo(const float* vector, double factor, size_t count, double* sum) {
  for (size_t i = 0; i < count; ++i) sum[i] += factor * vector[i];
}

void Shift(const float* vector, double factor, const float* centre, size_t count, float* out) {
  for (size_t i = 0; i < count; ++i)
    out[i] = static_cast<float>(vector[i] * factor - (centre != nullptr ? centre[i] : 0));
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet {

// Highway's macros below name each instruction set's namespace without qualifying it.
using namespace cpu;  // NOLINT(google-build-using-namespace)

HWY_EXPORT(Round);
HWY_EXPORT(ScreenBlock);
HWY_EXPORT(AtLeast);
HWY_EXPORT(Greatest);
HWY_EXPORT(DotOf);
HWY_EXPORT(DistanceOf);
HWY_EXPORT(RoughDistanceOf);
HWY_EXPORT(AddTo);
HWY_EXPORT(Shift);

namespace {

bool HasShortSums(Reuse reuse) { return reuse == Reuse::kMany && !HasInt8Dot(); }
int ZeroByte(bool short_sums) { return short_sums ? MaxInputByte() / 2 : 128; }

}  // namespace

QueryCodes::QueryCodes(size_t count, size_t dimensions, Reuse reuse)
    : dimensions(dimensions),
      zero(ZeroByte(HasShortSums(reuse))),
      stride(AlignUp(dimensions, 4) / 4),
      words(count * stride),
      stats(count) {}

void QueryCodes::Set(size_t index, const float* vector) {
  const std::span<int32_t> own(words.data() + index * stride, stride);
  own.back() = 0;
  auto* const bytes = reinterpret_cast<int8_t*>(own.data());
  const int offset = zero;
  stats[index] = HWY_DYNAMIC_DISPATCH(Round)(vector, dimensions,
                                             static_cast<float>(std::min(offset, 127)), 0, bytes);
  for (int8_t& byte : std::span(bytes, 4 * stride)) byte = static_cast<int8_t>(byte + offset);
}

void QueryCodes::Set(size_t index, const QueryCodes& other, size_t from) {
  stats[index] = other.stats[from];
  std::copy_n(other.words.data() + from * stride, stride, words.data() + index * stride);
}

RowCodes::RowCodes(size_t count, size_t dimensions, Reuse reuse)
    : count(count),
      dimensions(dimensions),
      short_sums(HasShortSums(reuse)),
      panels(PanelShape{dimensions, count, DType::kInt8}.panel_bytes() / 4),
      sums(AlignUp(count, kPanel)),
      scales(sums.size()),
      errors(sums.size()),
      norms(sums.size()),
      offsets(sums.size()) {}

void RowCodes::Set(size_t index, const float* vector, float offset) {
  int8_t bytes[kMaxDimensions];
  const size_t steps = PanelShape{dimensions, count, DType::kInt8}.steps();
  std::fill_n(bytes + 4 * steps - 4, 4, 0);
  const QueryCodes::Stats stats =
      HWY_DYNAMIC_DISPATCH(Round)(vector, dimensions, short_sums || HasInt8Dot() ? 127 : 64,
                                  short_sums ? Int8Scale({vector, dimensions}) : 0, bytes);
  int32_t* const out = panels.data() + index / kPanel * steps * kPanel + index % kPanel;
  for (size_t step = 0; step < steps; ++step) std::memcpy(out + step * kPanel, bytes + 4 * step, 4);
  int32_t sum = 0;
  for (size_t i = 0; i < dimensions; ++i) sum += bytes[i];
  sums[index] = ZeroByte(short_sums) * sum;
  scales[index] = stats.scale;
  errors[index] = stats.error;
  norms[index] = stats.norm + stats.error;
  offsets[index] = offset;
}

void BoundDotProducts(const QueryCodes& queries, Range which, const RowCodes& rows, Range block,
                      float* out) {
  HWY_DYNAMIC_DISPATCH(ScreenBlock)(queries, which, rows, block, out);
}

size_t FindAtLeast(std::span<const float> values, float floor, uint32_t* indices) {
  return HWY_DYNAMIC_DISPATCH(AtLeast)(values, floor, indices);
}

size_t FindGreatest(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(Greatest)(values);
}

double Dot(const float* a, const float* b, size_t count) {
  return HWY_DYNAMIC_DISPATCH(DotOf)(a, b, count);
}

double SquaredDistance(const float* a, const float* b, size_t count) {
  return HWY_DYNAMIC_DISPATCH(DistanceOf)(a, b, count);
}

float RoughSquaredDistance(const float* a, const float* b, size_t count) {
  return HWY_DYNAMIC_DISPATCH(RoughDistanceOf)(a, b, count);
}

void Accumulate(const float* vector, double factor, size_t count, double* sum) {
  HWY_DYNAMIC_DISPATCH(AddTo)(vector, factor, count, sum);
}

void ScaleAndShift(const float* vector, double factor, const float* centre, size_t count,
                   float* out) {
  HWY_DYNAMIC_DISPATCH(Shift)(vector, factor, centre, count, out);
}

}  // namespace tercet
#endif
