#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "kernels/cpu/ops.h"

// Highway compiles this file once for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/attention.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tercet::cpu::HWY_NAMESPACE {

// Queries are taken this many at a time, so their scores stay in the L2 cache.
constexpr int kQueryBlock = 128;

// Adds `bias` to the scores, replaces them with e^(score - max), and returns their sum. The row has
// room up to a whole number of vectors.
float Exponentiate(float* row, const float* bias, size_t length, size_t padded) {
  const Floats d;
  std::fill(row + length, row + padded, std::numeric_limits<float>::lowest());
  auto peak = hn::Set(d, std::numeric_limits<float>::lowest());
  for (size_t i = 0; i < padded; i += hn::Lanes(d)) {
    const auto score = hn::Add(hn::LoadU(d, row + i), hn::LoadU(d, bias + i));
    hn::StoreU(score, d, row + i);
    peak = hn::Max(peak, score);
  }
  peak = hn::MaxOfLanes(d, peak);
  auto sums = hn::Zero(d);
  for (size_t i = 0; i < padded; i += hn::Lanes(d)) {
    const auto weight = ExpOfNegative(d, hn::Sub(hn::LoadU(d, row + i), peak));
    hn::StoreU(weight, d, row + i);
    sums = hn::Add(sums, weight);
  }
  return hn::GetLane(hn::SumOfLanes(d, sums));
}

// One head of one sequence. `q` and `out` point at its first token.
void AttendHead(const Attention& op, const float* q, const float* bias, int length, float* out,
                Context& context) {
  const int width = op.heads * op.head_size;
  const ptrdiff_t stride = ptrdiff_t{3} * width;
  const auto padded = static_cast<ptrdiff_t>(AlignUp(length, hn::Lanes(Floats())));
  context.scratch.resize(
      std::max<size_t>(context.scratch.size(), (op.head_size + 1 + kQueryBlock) * padded));
  float* keys = context.scratch.data();  // [head_size, padded], and scaled
  float* bias_scores =
      keys + op.head_size * padded;  // The bias adds the same to every query's scores.
  float* scores = bias_scores + padded;
  const float scale = 1 / std::sqrt(static_cast<float>(op.head_size));
  for (int t = 0; t < length; ++t) {
    for (int i = 0; i < op.head_size; ++i) keys[i * padded + t] = q[t * stride + width + i] * scale;
  }
  const int score_stride = static_cast<int>(padded);
  Multiply(1, op.head_size, length, bias, op.head_size, keys, score_stride, bias_scores,
           score_stride, context);
  std::fill(bias_scores + length, bias_scores + padded, 0.0F);
  for (ptrdiff_t first = 0; first < length; first += kQueryBlock) {
    const int rows = std::min(kQueryBlock, length - static_cast<int>(first));
    Multiply(rows, op.head_size, length, q + first * stride, 3 * width, keys, score_stride, scores,
             score_stride, context);
    float sums[kQueryBlock];
    for (int r = 0; r < rows; ++r)
      sums[r] = Exponentiate(scores + r * padded, bias_scores, length, padded);
    Multiply(rows, length, op.head_size, scores, score_stride, q + stride - width, 3 * width,
             out + first * width, width, context);
    for (int r = 0; r < rows; ++r) Scale(out + (first + r) * width, op.head_size, 1 / sums[r]);
  }
}

void RunAttention(const Attention& op, Context& context) {
  const size_t width = static_cast<size_t>(op.heads) * op.head_size;
  for (int s = 0; s < op.sequences; ++s) {
    const size_t first = op.offsets[s];
    for (size_t column = 0; column < width; column += op.head_size) {
      AttendHead(op, AsFloats(op.qkv) + first * 3 * width + column,
                 AsFloats(op.query_bias) + column, op.offsets[s + 1] - op.offsets[s],
                 AsFloats(op.out) + first * width + column, context);
    }
  }
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::cpu {

HWY_EXPORT(RunAttention);
void Run(const Attention& op, Context& context) { HWY_DYNAMIC_DISPATCH(RunAttention)(op, context); }

}  // namespace tercet::cpu
#endif
