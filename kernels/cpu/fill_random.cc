#include "kernels/cpu/ops.h"
#include "kernels/random_bits.h"

namespace tercet::cpu {

void Run(const FillRandom& op, Context& /*context*/) {
  for (int i = 0; i < RandomBlocks(op); ++i) FillBlock(op, i);
}

}  // namespace tercet::cpu
