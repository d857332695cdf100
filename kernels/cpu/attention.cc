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
#include "kernels/cpu/tiles-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tercet::cpu::HWY_NAMESPACE {

// Queries are taken this many at a time, so their scores stay in the cache.
constexpr size_t kQueryBlock = 4 * kTileRows;

constexpr float kUnseen = std::numeric_limits<float>::lowest();

// Replaces `count` scores, a whole number of vectors, with 2^(score - max). Returns their sum.
float Exponentiate(float* row, size_t count) {
  const Floats d;
  auto peak = hn::Set(d, kUnseen);
  for (size_t i = 0; i < count; i += kLanes) peak = hn::Max(peak, hn::LoadU(d, row + i));
  peak = hn::MaxOfLanes(d, peak);
  auto sums = hn::Zero(d);
  for (size_t i = 0; i < count; i += kLanes) {
    const auto weight = Exp2OfNegative(d, hn::Sub(hn::LoadU(d, row + i), peak));
    hn::StoreU(weight, d, row + i);
    sums = hn::Add(sums, weight);
  }
  return hn::GetLane(hn::SumOfLanes(d, sums));
}

// The keys and values of one head of one sequence, packed as panels.
class KeyHead {
 public:
  KeyHead(const Attention& op, size_t sequence, size_t key_head)
      : op_(op),
        size_(op.head_size),
        stride_((op.heads + 2 * op.key_heads) * size_),
        first_(op.offsets[sequence]),
        length_(op.offsets[sequence + 1] - first_),
        padded_(AlignUp(length_, kPanel)) {
    const size_t value_width = AlignUp(size_, kPanel);
    keys_ = ThreadScratch((size_ + value_width + kQueryBlock) * padded_ + kQueryBlock * size_);
    values_ = keys_ + size_ * padded_;
    scores_ = values_ + value_width * padded_;
    queries_ = scores_ + kQueryBlock * padded_;
    // A panel's padding is multiplied too, so it must not hold subnormals, which are slow.
    std::fill_n(values_ - size_ * kPanel, size_ * kPanel, 0.0F);
    if (value_width > size_) std::fill_n(scores_ - padded_ * kPanel, padded_ * kPanel, 0.0F);
    for (size_t t = 0; t < length_; ++t) {
      const float* key = AsFloats(op.qkv) + (first_ + t) * stride_ + (op.heads + key_head) * size_;
      const float* value = key + op.key_heads * size_;
      // The rows are too far apart for the hardware prefetcher.
      for (size_t i = 0; i < size_; i += kPanel) {
        for (const float* part : {key - op.heads * size_, key, value})
          __builtin_prefetch(part + 8 * stride_ + i, 0, 2);
      }
      float* column = keys_ + t / kPanel * kPanel * size_ + t % kPanel;
      for (size_t i = 0; i < size_; ++i) column[i * kPanel] = key[i];
      ForEachVector(size_, [&](auto d, size_t i) HWY_ATTR {
        hn::StoreU(hn::LoadU(d, value + i), d,
                   values_ + (i / kPanel * padded_ + t) * kPanel + i % kPanel);
      });
    }
  }

  void Attend(size_t head) const {
    for (size_t query = 0; query < length_; query += kQueryBlock)
      AttendBlock(head, query, std::min(kQueryBlock, length_ - query));
  }

 private:
  // A query sees the keys in [SeenFrom, SeenTo).
  size_t SeenFrom(size_t query) const { return query - std::min<size_t>(query, op_.behind); }
  size_t SeenTo(size_t query) const { return std::min(length_, query + op_.ahead + 1); }

  void AttendBlock(size_t head, size_t query, size_t rows) const {
    const float scale = kLog2E / std::sqrt(static_cast<float>(size_));
    const float* bias = AsFloats(op_.query_bias);
    for (size_t r = 0; r < rows; ++r) {
      const float* q = AsFloats(op_.qkv) + (first_ + query + r) * stride_ + head * size_;
      ForEachVector(size_, [&](auto d, size_t i) HWY_ATTR {
        auto biased = hn::LoadU(d, q + i);
        if (bias != nullptr) biased = hn::Add(biased, hn::LoadU(d, bias + head * size_ + i));
        hn::StoreU(hn::Mul(biased, hn::Set(d, scale)), d, queries_ + r * size_ + i);
      });
    }
    const size_t from = SeenFrom(query) / kPanel * kPanel;
    const size_t count = SeenTo(query + rows - 1) - from;
    const size_t width = AlignUp(count, kPanel);
    Multiply(FloatArithmetic(),
             Product<float>{queries_, size_, keys_ + from * size_, size_ * kPanel, size_, rows,
                            width, scores_, width},
             0, width);
    for (size_t r = 0; r < rows; ++r) {
      float* row = scores_ + r * width;
      if (op_.distance_bias != nullptr) AddBias(head, query + r, from, count, row);
      std::fill(row, row + (SeenFrom(query + r) - from), kUnseen);
      std::fill(row + (SeenTo(query + r) - from), row + width, kUnseen);
    }
    float sums[kQueryBlock];
    for (size_t r = 0; r < rows; ++r) sums[r] = Exponentiate(scores_ + r * width, width);
    const size_t out_stride = op_.heads * size_;
    float* out = AsFloats(op_.out) + (first_ + query) * out_stride + head * size_;
    Multiply(FloatArithmetic(),
             Product<float>{scores_, width, values_ + from * kPanel, padded_ * kPanel, count, rows,
                            size_, out, out_stride},
             0, size_);
    for (size_t r = 0; r < rows; ++r) Scale(out + r * out_stride, size_, 1 / sums[r]);
  }

  void AddBias(size_t head, size_t query, size_t from, size_t count, float* row) const {
    const int distance = static_cast<int>(from) - static_cast<int>(query);
    for (int i = 0; i < static_cast<int>(count); ++i)
      row[i] +=
          kLog2E * AsFloats(op_.distance_bias)[BiasIndex(static_cast<int>(head), distance + i)];
  }

  const Attention& op_;
  const size_t size_;
  const size_t stride_;
  const size_t first_;
  const size_t length_;
  const size_t padded_;
  float* keys_;
  float* values_;
  float* scores_;
  float* queries_;
};

void RunAttention(const Attention& op, Context& context) {
  const size_t sequences = op.sequences;
  const size_t group = op.heads / op.key_heads;
  context.helpers.ParallelFor(sequences * op.key_heads, 3, [&](size_t begin, size_t end) HWY_ATTR {
    for (size_t i = begin; i < end; ++i) {
      const size_t key_head = i % op.key_heads;
      const KeyHead keys(op, i / op.key_heads, key_head);
      for (size_t head = key_head * group; head < (key_head + 1) * group; ++head) keys.Attend(head);
    }
  });
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::cpu {

HWY_EXPORT(RunAttention);
void Run(const Attention& op, Context& context) {
  if (op.rotations != nullptr) Run(RotationOf(op), context);
  HWY_DYNAMIC_DISPATCH(RunAttention)(op, context);
}

}  // namespace tercet::cpu
#endif
