#include "kernels/sim/warp.h"

#include "kernels/sim/settings.h"

namespace tercet::sim {
namespace {

// These sites are negative, since those in kernels are line numbers.
constexpr int kMultiplySite = -1;
constexpr int kLoadSite = -2;

uint16_t HalfOf(uint32_t word, unsigned which) {
  return static_cast<uint16_t>(word >> (16 * which));
}

const Registers* ExchangeAmong(unsigned mask, int site, Registers mine) {
  if (mask != 0xFFFFFFFF)
    Trap(cudaErrorLaunchFailure, "only shuffles of a whole warp are simulated");
  return Exchange(site, mine);
}

}  // namespace

uint64_t ShuffleXor(unsigned mask, uint64_t value, int lanes, int site) {
  const Registers mine = {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)};
  const uint32_t* words = ExchangeAmong(mask, site, mine)[(LaneId() ^ lanes) % 32].words;
  return words[0] | uint64_t{words[1]} << 32;
}

unsigned Ballot(unsigned mask, bool vote, int site) {
  const Registers* lanes = ExchangeAmong(mask, site, {vote ? 1U << LaneId() : 0});
  unsigned votes = 0;
  for (int lane = 0; lane < 32; ++lane) votes |= lanes[lane].words[0];
  return votes;
}

void MultiplyAdd(DType type, float (&sum)[4], Registers operands) {
  const Registers* lanes = Exchange(kMultiplySite, operands);
  if (mma_is_broken) return;
  const auto value = [=](uint32_t word, unsigned k) {
    return type == DType::kFloat16 ? Float16ToFloat(HalfOf(word, k % 2))
                                   : BFloat16ToFloat(HalfOf(word, k % 2));
  };
  const unsigned group = LaneId() / 4;
  const unsigned column = LaneId() % 4 * 2;
  for (unsigned k = 0; k < 16; ++k) {
    // Which of the four lanes that hold a row of a, or a column of b, has element k.
    const unsigned holder = k % 8 / 2;
    const uint32_t* a = lanes[4 * group + holder].words + (k < 8 ? 0 : 2);
    const float rows[] = {value(a[0], k), value(a[1], k)};
    for (unsigned c = 0; c < 2; ++c) {
      const float b = value(lanes[4 * (column + c) + holder].words[4 + k / 8], k);
      sum[c] += rows[0] * b;
      sum[2 + c] += rows[1] * b;
    }
  }
}

void LoadMatrices(bool transposed, uint32_t (&out)[4], Registers row) {
  const Registers* rows = Exchange(kLoadSite, row);
  const size_t group = LaneId() / 4;
  const size_t pair = LaneId() % 4;
  for (uint32_t& word : out) {
    const auto down = [&](size_t r) -> uint32_t {
      return HalfOf(rows[r].words[group / 2], group % 2);
    };
    word = transposed ? down(2 * pair) | down(2 * pair + 1) << 16 : rows[group].words[pair];
    rows += 8;
  }
}

}  // namespace tercet::sim
