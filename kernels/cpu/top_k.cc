#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/cpu/ops.h"

namespace tercet::cpu {

// This is not optimised, since searches on the CPU screen with int8 instead.
void Run(const TopK& op, Context& /*context*/) {
  const size_t tiles = TopKTiles(op.columns);
  std::vector<Scored> tile;
  for (size_t task = 0; task < op.rows * tiles; ++task) {
    tile.clear();
    const int first = static_cast<int>(task % tiles) * kTopKTile;
    for (int i = 0; i < std::min(kTopKTile, op.columns - first); ++i) {
      const size_t bit = task * kTopKTile + i;
      if (op.hidden != nullptr && (op.hidden[bit / 32] >> bit % 32 & 1) != 0) continue;
      const float offset = op.offsets != nullptr ? op.offsets[first + i] : 0;
      tile.push_back({op.scores[task / tiles * op.columns + first + i] + offset, first + i});
    }
    std::ranges::stable_sort(tile, std::greater(), &Scored::score);
    tile.resize(op.k, {-HUGE_VALF, -1});
    std::ranges::copy(tile, op.out + task * op.k);
  }
}

}  // namespace tercet::cpu
