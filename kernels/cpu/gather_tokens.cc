#include <algorithm>
#include <cstddef>

#include "kernels/cpu/ops.h"

namespace tercet::cpu {

// Bound by memory, so the compiler's own vectors are enough.
void Run(const GatherTokens& op, Context& /*context*/) {
  const size_t width = op.width;
  for (int t = 0; t < op.tokens; ++t) {
    const float* word = AsFloats(op.words) + op.ids[t] * width;
    if (op.places == nullptr) {
      std::copy_n(word, width, AsFloats(op.out) + t * width);
      continue;
    }
    const float* place = AsFloats(op.places) + op.positions[t] * width;
    for (size_t i = 0; i < width; ++i) AsFloats(op.out)[t * width + i] = word[i] + place[i];
  }
}

}  // namespace tercet::cpu
