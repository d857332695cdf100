#include <algorithm>
#include <cstddef>

#include "kernels/cpu/ops.h"

namespace tercet::cpu {

// Memory limits its speed, so the compiler's auto-vectorisation is enough.
void Run(const GatherTokens& op, Context& /*context*/) {
  const size_t width = op.width;
  for (int t = 0; t < op.tokens; ++t) {
    const float* word = AsFloats(op.token_table) + op.ids[t] * width;
    if (op.position_table == nullptr) {
      std::copy_n(word, width, AsFloats(op.out) + t * width);
      continue;
    }
    const float* place = AsFloats(op.position_table) + op.positions[t] * width;
    for (size_t i = 0; i < width; ++i) AsFloats(op.out)[t * width + i] = word[i] + place[i];
  }
}

}  // namespace tercet::cpu
