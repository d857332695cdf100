#include <cmath>

#include "kernels/cuda/launch.h"

namespace tercet::cuda {
namespace {

constexpr int kPerLane = kTopKTile / kWarpSize;

// A warp for each tile of each row. The tile stays in registers, and its maximum is removed k
// times.
__global__ void __launch_bounds__(kRowsPerBlock* kWarpSize, 1) TopKKernel(TopK op) {
  const int tiles = TopKTiles(op.columns);
  const int task = WarpRow();
  if (task >= op.rows * tiles) return;
  const int first = task % tiles * kTopKTile;
  const float* scores = op.scores + static_cast<size_t>(task / tiles) * op.columns;
  float values[kPerLane];
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) {
    const int column = first + i * kWarpSize + Lane();
    const uint32_t hidden =
        op.hidden != nullptr ? op.hidden[static_cast<size_t>(task) * kPerLane + i] : 0;
    values[i] = -HUGE_VALF;
    if (column < op.columns && (hidden >> Lane() & 1) == 0)
      values[i] = scores[column] + (op.offsets != nullptr ? op.offsets[column] : 0.0F);
  }
  for (int rank = 0; rank < op.k; ++rank) {
    float best = -HUGE_VALF;
    // The index in the tile. A float holds it exactly, and can be shuffled like the score.
    float place = 0;
#pragma unroll
    for (int i = 0; i < kPerLane; ++i) {
      if (values[i] <= best) continue;
      best = values[i];
      place = static_cast<float>(i * kWarpSize + Lane());
    }
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
      const float other = __shfl_xor_sync(kFullWarp, best, distance);
      const float other_place = __shfl_xor_sync(kFullWarp, place, distance);
      if (other < best || (other == best && other_place > place)) continue;
      best = other;
      place = other_place;
    }
    const int taken = static_cast<int>(place);
#pragma unroll
    for (int i = 0; i < kPerLane; ++i) {
      if (i * kWarpSize + Lane() == taken) values[i] = -HUGE_VALF;
    }
    if (Lane() == 0)
      op.out[static_cast<size_t>(task) * op.k + rank] = {best,
                                                         best > -HUGE_VALF ? first + taken : -1};
  }
}

}  // namespace

void Run(const TopK& op, Context& context) {
  LaunchRows(TopKKernel, "TopK", op.rows * TopKTiles(op.columns), op, context);
}

}  // namespace tercet::cuda
