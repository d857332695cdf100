// The counter-based generator behind FillRandom, for host and device: Philox4x64-10, keyed and
// counted as numpy.random.Philox is.

#ifndef TERCET_KERNELS_RANDOM_BITS_H_
#define TERCET_KERNELS_RANDOM_BITS_H_

#include <Random123/philox.h>

#include <cstdint>

#include "kernels/host_device.h"
#include "kernels/ops/fill_random.h"

namespace tercet {

inline constexpr int kWordsPerBlock = 4;

// `stream` and `lane` each select another sequence.
TERCET_HD inline philox4x64_ctr_t RandomBlock(uint64_t seed, uint64_t block, uint64_t stream = 0,
                                              uint64_t lane = 0) {
  return philox4x64_R(10, {{block + 1, lane, 0, 0}}, {{seed, stream}});
}

// Turns a random word into a number in [0, 1).
TERCET_HD inline double UnitFrom(uint64_t word) {
  return static_cast<double>(word >> 11) * 0x1p-53;
}

// Turns a random word into a number in [0, bound). A bound of 0 stands for 2^64.
TERCET_HD inline uint64_t BelowFrom(uint64_t word, uint64_t bound) {
  uint64_t high = 0;
  mulhilo64(word, bound, &high);
  return bound == 0 ? word : high;
}

TERCET_HD inline void StoreRandom(const FillRandom& op, uint64_t word, uint64_t i) {
#ifdef __CUDA_ARCH__
  const double real = __dmul_rn(op.width, UnitFrom(word)) + op.low;  // Never fused.
#else
  const double real = op.width * UnitFrom(word) + op.low;
#endif
  const auto single = static_cast<float>(real);
  uint64_t bits = op.least + BelowFrom(word, op.values);
  if (op.type == DType::kFloat64) bits = BitCast<uint64_t>(real);
  if (op.type == DType::kFloat32) bits = BitCast<uint32_t>(single);
  if (op.type == DType::kFloat16) bits = FloatToFloat16(single);
  if (op.type == DType::kBFloat16) bits = FloatToBFloat16(single);
  switch (SizeOf(op.type)) {
    case 1: static_cast<uint8_t*>(op.out)[i] = static_cast<uint8_t>(bits); break;
    case 2: static_cast<uint16_t*>(op.out)[i] = static_cast<uint16_t>(bits); break;
    case 4: static_cast<uint32_t*>(op.out)[i] = static_cast<uint32_t>(bits); break;
    default: static_cast<uint64_t*>(op.out)[i] = bits;
  }
}

// How many blocks hold the op's elements.
TERCET_HD constexpr int RandomBlocks(const FillRandom& op) {
  return (static_cast<int>(op.first % kWordsPerBlock) + op.count + kWordsPerBlock - 1) /
         kWordsPerBlock;
}

// Writes the elements of the op's block number `index`.
TERCET_HD inline void FillBlock(const FillRandom& op, int index) {
  const uint64_t block = op.first / kWordsPerBlock + index;
  const philox4x64_ctr_t words = RandomBlock(op.seed, block);
  for (int word = 0; word < kWordsPerBlock; ++word) {
    // It wraps around for words before op.first.
    const uint64_t i = block * kWordsPerBlock + word - op.first;
    if (i < static_cast<uint64_t>(op.count)) StoreRandom(op, words.v[word], i);
  }
}

}  // namespace tercet

#endif  // TERCET_KERNELS_RANDOM_BITS_H_
