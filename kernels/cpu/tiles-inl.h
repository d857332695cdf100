// The inner loop of every matrix product: a tile of sums that stays in registers.
// Included once for each instruction set, hence the toggling guard.

#if defined(TERCET_KERNELS_CPU_TILES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TERCET_KERNELS_CPU_TILES_INL_H_
#undef TERCET_KERNELS_CPU_TILES_INL_H_
#else
#define TERCET_KERNELS_CPU_TILES_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <cstddef>

#include "hwy/highway.h"
#include "kernels/cpu/panels.h"
#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tercet::cpu::HWY_NAMESPACE {

// Six rows of sums, the weights and one input fill 29 of AVX-512's registers, or 15 of AVX2's.
inline constexpr size_t kTileRows = 6;
inline constexpr size_t kTileVectors = kLanes == kPanel ? 4 : 2;
inline constexpr size_t kTileColumns = kTileVectors * kLanes;

// out = x * panels, in steps of four bytes of each column. An `Arithmetic` supplies:
//   Word                            four bytes of an operand
//   kRows                           the rows in a tile
//   Step(sum, x, weights)           one step of one vector of sums
//   Finish(sum, row, column)        the floats to store
// It may also sum kGroup steps apart, by GroupStep, and then add them to the sum by EndGroup.
template <typename Word>
struct Product {
  const Word* x;
  size_t x_stride;
  const Word* panels;
  size_t panel_stride;
  size_t steps;
  size_t rows;
  size_t columns;  // The panels are padded to a multiple of kPanel columns.
  float* out;
  size_t out_stride;
  bool add = false;       // Add to `out`, instead of overwriting it.
  bool prefetch = false;  // Set it if the panels are not in the cache.
};

struct FloatArithmetic {
  using Word = float;
  static constexpr size_t kRows = kTileRows;
  using Vector = hn::Vec<Floats>;
  static HWY_INLINE Vector Step(Vector sum, Vector x, Vector weights) {
    return hn::MulAdd(x, weights, sum);
  }
  static HWY_INLINE Vector Finish(Vector sum, size_t /*row*/, size_t /*column*/) { return sum; }
};

using Ints = hn::Rebind<int32_t, Floats>;

// A word is four unsigned bytes of x, or four signed ones of the weights.
template <bool kDot>
struct Int8Steps {
  using Word = int32_t;
  using Vector = hn::Vec<Ints>;
  static constexpr size_t kRows = kDot || kLanes == kPanel ? kTileRows : 4;

  // This is assembly, since Highway 1.0 has no such product.
  static HWY_INLINE Vector Step(Vector sum, Vector x, Vector weights) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    if constexpr (kDot) {
      asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(x.raw), "v"(weights.raw));
    } else {
      Vector pairs;
      asm("vpmaddubsw %3, %2, %1; vpmaddwd %4, %1, %1; vpaddd %1, %0, %0"
          : "+v"(sum.raw), "=&v"(pairs.raw)
          : "v"(x.raw), "v"(weights.raw), "v"(hn::Set(Ints(), 0x10001).raw));
    }
#else
    for (int shift = 0; shift < 32; shift += 8) {
      const Vector byte = hn::And(hn::ShiftRightSame(x, shift), hn::Set(Ints(), 0xFF));
      sum = hn::Add(sum, hn::Mul(byte, hn::ShiftRight<24>(hn::ShiftLeftSame(weights, 24 - shift))));
    }
#endif
    return sum;
  }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
// Takes kShortSteps steps at a time in 16 bits, which saves three of every eight multiplications.
struct ShortSteps : Int8Steps<false> {
  static constexpr size_t kRows = kTileRows;
  static constexpr size_t kGroup = kShortSteps;

  static HWY_INLINE Vector GroupStep(bool first, Vector part, Vector x, Vector weights) {
    Vector pairs;
    asm("vpmaddubsw %2, %1, %0" : "=v"(pairs.raw) : "v"(x.raw), "v"(weights.raw));
    if (first) return pairs;
    asm volatile("vpaddw %1, %0, %0" : "+v"(part.raw) : "v"(pairs.raw));
    return part;
  }
  // The wide sums stay in memory, since the short ones fill the registers.
  static HWY_INLINE void EndGroup(Vector part, Vector& sum) {
    const Vector ones = hn::Set(Ints(), 0x10001);
    asm("vpmaddwd %2, %1, %1; vpaddd %0, %1, %1; vmovups %1, %0"
        : "+m"(sum.raw), "+v"(part.raw)
        : "m"(ones.raw));
  }
};
#else
using ShortSteps = Int8Steps<false>;
#endif

// What a tile prefetches while it works.
template <typename Word>
struct Upcoming {
  const Word* words;
  size_t words_per_step;
};

template <size_t kRows, size_t kVectors, typename Arithmetic, typename Word>
HWY_NOINLINE void Tile(const Arithmetic& arithmetic, const Product<Word>& p, size_t row,
                       size_t column, Upcoming<Word> upcoming) {
  const hn::Rebind<Word, Floats> d;
  const Word* x = p.x + row * p.x_stride;
  const Word* weights = p.panels + column / kPanel * p.panel_stride + column % kPanel;
  const size_t between = kLanes == kPanel ? p.panel_stride : kLanes;
  using Vector = hn::VFromD<decltype(d)>;
  Vector sums[kRows * kVectors];
  TERCET_UNROLL for (size_t i = 0; i < kRows * kVectors; ++i) sums[i] = hn::Zero(d);
  // Calls take(index of the sum, input, weights) for one step of the whole tile.
  const auto take_step = [&](size_t step, const auto& take) HWY_ATTR TERCET_INLINE_LAMBDA {
    Vector w[kVectors];
    TERCET_UNROLL for (size_t v = 0; v < kVectors; ++v) w[v] =
        hn::LoadU(d, weights + v * between + step * kPanel);
    __builtin_prefetch(upcoming.words + step * upcoming.words_per_step, 0, 2);
    TERCET_UNROLL for (size_t r = 0; r < kRows; ++r) {
      const auto input = hn::Set(d, x[r * p.x_stride + step]);
      TERCET_UNROLL for (size_t v = 0; v < kVectors; ++v) take(r * kVectors + v, input, w[v]);
    }
  };
  const auto add = [&](size_t i, Vector input, Vector w) HWY_ATTR TERCET_INLINE_LAMBDA {
    sums[i] = Arithmetic::Step(sums[i], input, w);
  };
  size_t step = 0;
  if constexpr (requires { Arithmetic::kGroup; }) {
    for (; step + Arithmetic::kGroup <= p.steps; step += Arithmetic::kGroup) {
      Vector parts[kRows * kVectors] = {};
      TERCET_UNROLL for (size_t k = 0; k < Arithmetic::kGroup; ++k) {
        take_step(step + k, [&](size_t i, Vector input, Vector w) HWY_ATTR TERCET_INLINE_LAMBDA {
          parts[i] = Arithmetic::GroupStep(k == 0, parts[i], input, w);
        });
      }
      TERCET_UNROLL for (size_t i = 0; i < kRows * kVectors; ++i)
          Arithmetic::EndGroup(parts[i], sums[i]);
    }
    for (; step < p.steps; ++step) take_step(step, add);
  } else {
    do {
      take_step(step, add);
    } while (++step < p.steps);
  }

  const Floats floats;
  const size_t width = p.columns - column;
  const bool direct = width >= kVectors * kLanes && !p.add;
  float* const out = p.out + row * p.out_stride + column;
  float spare[kRows * kVectors * kLanes];
  float* const to = direct ? out : spare;
  const size_t stride = direct ? p.out_stride : kVectors * kLanes;
  // With a copy, the compiler knows that the stores do not change it.
  const Arithmetic local = arithmetic;
  TERCET_UNROLL for (size_t i = 0; i < kRows * kVectors; ++i) {
    const size_t across = i % kVectors * kLanes;
    hn::StoreU(local.Finish(sums[i], row + i / kVectors, column + across), floats,
               to + i / kVectors * stride + across);
  }
  for (size_t r = 0; r < kRows && !direct; ++r) {
    ForEachVector(std::min(width, stride), [&](auto lanes, size_t i) HWY_ATTR {
      float* const at = out + r * p.out_stride + i;
      const auto value = hn::LoadU(lanes, spare + r * stride + i);
      hn::StoreU(p.add ? hn::Add(hn::LoadU(lanes, at), value) : value, lanes, at);
    });
  }
}

// Computes a tile of `rows` rows, which is at most kRows.
template <size_t kRows, size_t kVectors, typename Arithmetic, typename Word>
HWY_INLINE void TileOf(size_t rows, const Arithmetic& arithmetic, const Product<Word>& p,
                       size_t row, size_t column, Upcoming<Word> upcoming) {
  if (rows == kRows) return Tile<kRows, kVectors>(arithmetic, p, row, column, upcoming);
  if constexpr (kRows > 1) TileOf<kRows - 1, kVectors>(rows, arithmetic, p, row, column, upcoming);
}

// Computes every row for one tile's width of columns, from `column` on. The tiles are of nearly
// equal height, since one of a few rows waits on its own sums. They share the prefetching of the
// next panels, so that memory is read all the time, and never faster than it can answer.
template <size_t kVectors, typename Arithmetic, typename Word>
void TileColumn(const Arithmetic& arithmetic, const Product<Word>& p, size_t column) {
  constexpr size_t kPanels = (kVectors * kLanes + kPanel - 1) / kPanel;
  const Word* const panel = p.panels + column / kPanel * p.panel_stride;
  const size_t tiles = (p.rows + Arithmetic::kRows - 1) / Arithmetic::kRows;
  const size_t sharing = std::bit_floor(std::clamp<size_t>(tiles / kPanels, 1, 4));
  const size_t words_per_step = kPanel / sharing;
  const size_t taller = p.rows % std::max<size_t>(tiles, 1);
  const size_t height = p.rows / std::max<size_t>(tiles, 1);
  for (size_t row = 0, tile = 0; tile < tiles; ++tile) {
    Upcoming<Word> upcoming = {panel, 0};
    if (p.prefetch && tile < kPanels * sharing) {
      upcoming = {panel + (kPanels + tile / sharing) * p.panel_stride +
                      tile % sharing * p.steps * words_per_step,
                  words_per_step};
    }
    const size_t rows = height + (tile < taller ? 1 : 0);
    TileOf<Arithmetic::kRows, kVectors>(rows, arithmetic, p, row, column, upcoming);
    row += rows;
  }
}

// Computes the columns from `begin`, a multiple of kTileColumns, up to `end`.
template <typename Arithmetic, typename Word>
void Multiply(const Arithmetic& arithmetic, const Product<Word>& p, size_t begin, size_t end) {
  for (size_t column = begin; column < end;) {
    const size_t panels = (end - column + kPanel - 1) / kPanel;
    if (kLanes < kPanel || panels >= 4) {
      TileColumn<kTileVectors>(arithmetic, p, column);
      column += kTileColumns;
    } else if constexpr (kLanes == kPanel) {
      if (panels >= 2) {
        TileColumn<2>(arithmetic, p, column);
      } else {
        TileColumn<1>(arithmetic, p, column);
      }
      column += 2 * kPanel;
    }
  }
}

}  // namespace tercet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
