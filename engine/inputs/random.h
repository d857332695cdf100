// The random choices for one generated case. They are the same on every machine.

#ifndef TERCET_ENGINE_INPUTS_RANDOM_H_
#define TERCET_ENGINE_INPUTS_RANDOM_H_

#include <gmpxx.h>

#include <cstdint>
#include <initializer_list>
#include <iterator>

#include "kernels/random_bits.h"

namespace tercet::inputs {

class Random {
 public:
  Random(uint64_t seed, uint64_t stream, uint64_t lane)
      : seed_(seed), stream_(stream), lane_(lane) {}

  uint64_t Word() {
    if (used_ % kWordsPerBlock == 0)
      block_ = RandomBlock(seed_, used_ / kWordsPerBlock, stream_, lane_);
    return block_.v[used_++ % kWordsPerBlock];
  }
  double Unit() { return UnitFrom(Word()); }
  // `bound` is at least 1.
  size_t Below(size_t bound) { return BelowFrom(Word(), bound); }
  int Between(int least, int most) { return least + static_cast<int>(Below(most - least + 1)); }
  bool Percent(int chance) { return Between(0, 99) < chance; }

  mpz_class Bits(size_t count) {
    mpz_class bits = Word();
    size_t held = 64;
    for (; held < count; held += 64) bits = (bits << 64) + Word();
    return bits >> (held - count);
  }

  template <typename Range>
  const auto& Pick(const Range& range) {
    return range[Below(std::size(range))];
  }

  // A random index, with a probability in proportion to its weight.
  template <typename Range = std::initializer_list<int>>
  int Weighted(const Range& weights) {
    int total = 0;
    for (const int weight : weights) total += weight;
    int index = 0;
    for (int left = Between(0, total - 1); (left -= std::data(weights)[index]) >= 0;) ++index;
    return index;
  }

 private:
  const uint64_t seed_;
  const uint64_t stream_;
  const uint64_t lane_;
  uint64_t used_ = 0;
  philox4x64_ctr_t block_ = {};
};

// A bias that all the values of one case share. A bug often needs all of its values to be of one
// sort, which independent draws would seldom give.
struct CaseStyle {
  enum Level : uint8_t { kTiny, kTypical, kExtreme };

  explicit CaseStyle(Random& random)
      : level(static_cast<Level>(random.Weighted({22, 30, 48}))),
        positive(random.Percent(25)),
        repeat_percent(random.Pick(kRepeatPercents)) {}

  // Picks one of N strategies for making a value: the `last` one again, or one by the weights for
  // this level.
  template <size_t N>
  int PickStrategy(Random& random, const int (&weights)[3][N], int& last) const {
    return last >= 0 && random.Percent(repeat_percent) ? last
                                                       : last = random.Weighted(weights[level]);
  }

  static constexpr int kRepeatPercents[] = {0, 0, 50, 95};

  Level level;
  bool positive;  // Avoid negative numbers, to get past code that rejects them.
  int repeat_percent;
};

}  // namespace tercet::inputs

#endif  // TERCET_ENGINE_INPUTS_RANDOM_H_
