// One warp's part in flash attention: its queries, their running softmax, and their results.

#ifndef TERCET_KERNELS_CUDA_FLASH_SOFTMAX_H_
#define TERCET_KERNELS_CUDA_FLASH_SOFTMAX_H_

#include "kernels/cuda/attention.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {

// One head of one token, in shared memory. The padding puts the eight rows of an ldmatrix in
// different banks.
template <typename T, int kHead>
using HeadRow = T[kHead + 8];

// It holds `kTiles` tiles of 16 queries, and takes `kKeys` keys at a time. In mma's layout a lane
// has rows `Lane() / 4` and that plus 8 of a tile, and two neighbouring columns of every eight.
template <typename T, int kHead, int kTiles, int kKeys>
class WarpQueries {
 public:
  using Row = HeadRow<T, kHead>;
  static constexpr int kCount = 16 * kTiles;

  __device__ explicit WarpQueries(const Row* queries) {
#pragma unroll
    for (int m = 0; m < kTiles; ++m) {
#pragma unroll
      for (int k = 0; k < kHead / 16; ++k)
        LoadMatrices<false>(q_[m][k], &queries[16 * m + Lane() % 16][16 * k + Lane() / 16 * 8]);
      // Finite, since a query may see none of the first keys.
      peaks_[m][0] = peaks_[m][1] = -1e30F;
    }
  }

  // `query` and `key` are the indices of the first of each in the sequence.
  __device__ void Attend(const Attention& op, const HeadPlace& place, int query, int key,
                         const Row* keys, const Row* values) {
    Scores scores = {};
    Score(keys, scores);
    if (op.distance_bias != nullptr) {
      ForEachScore(scores, [&](float& score, int row, int column) {
        score += sqrtf(kHead) * DistanceBias<T>(op, place.head, key + column - query - row);
      });
    }
    const int last = key + kKeys - 1;
    if (last >= place.tile.length || last - query > op.ahead ||
        query + kCount - 1 - key > op.behind) {
      ForEachScore(scores, [&](float& score, int row, int column) {
        const int distance = key + column - query - row;
        if (distance < -op.behind || distance > op.ahead || key + column >= place.tile.length)
          score = -HUGE_VALF;
      });
    }
    Softmax(scores);
    Accumulate(scores, values);
  }

  __device__ void Finish(Row* out) const {
#pragma unroll
    for (int i = 0; i < 2 * kTiles; ++i) {
      const int m = i / 2;
      const int half = i % 2;
      const float factor = 1 / WarpSum(totals_[m][half], 4);
#pragma unroll
      for (int n = 0; n < kHead / 8; ++n) {
        const float* sums = &sums_[m][n][2 * half];
        BitCast<Pack<T, 2>>(RoundPair<T>(sums[0] * factor, sums[1] * factor))
            .Store(out[8 * i + Lane() / 4], 8 * n + Lane() % 4 * 2);
      }
    }
  }

 private:
  using Scores = float[kTiles][kKeys / 8][4];

  template <typename Visit>
  __device__ static void ForEachScore(Scores& scores, const Visit& visit) {
#pragma unroll
    for (int m = 0; m < kTiles; ++m) {
#pragma unroll
      for (int i = 0; i < kKeys / 2; ++i) {
        visit(scores[m][i / 4][i % 4], 16 * m + i % 4 / 2 * 8 + Lane() / 4,
              i / 4 * 8 + i % 2 + Lane() % 4 * 2);
      }
    }
  }

  __device__ void Score(const Row* keys, Scores& scores) const {
#pragma unroll
    for (int k = 0; k < kHead / 16; ++k) {
#pragma unroll
      for (int n = 0; n < kKeys / 8; n += 2) {
        uint32_t b[4] = {};
        LoadMatrices<false>(b, &keys[8 * n + Lane() / 16 * 8 + Lane() % 8][16 * k + (Lane() & 8)]);
#pragma unroll
        for (int m = 0; m < kTiles; ++m) {
          MultiplyAdd<T>(scores[m][n], q_[m][k], b[0], b[1]);
          MultiplyAdd<T>(scores[m][n + 1], q_[m][k], b[2], b[3]);
        }
      }
    }
  }

  // Turns scores into weights, and rescales what has been summed so far.
  __device__ void Softmax(Scores& scores) {
    const float scale = 1.44269504F / sqrtf(kHead);  // With log2(e), for FastExp2.
#pragma unroll
    for (int row = 0; row < 2 * kTiles; ++row) {
      const int m = row / 2;
      const int half = row % 2;
      float peak = peaks_[m][half];
#pragma unroll
      for (int i = 0; i < kKeys / 4; ++i) peak = fmaxf(peak, scores[m][i / 2][2 * half + i % 2]);
      peak = fmaxf(peak, __shfl_xor_sync(kFullWarp, peak, 1));
      peak = fmaxf(peak, __shfl_xor_sync(kFullWarp, peak, 2));
      const float kept = FastExp2((peaks_[m][half] - peak) * scale);
      peaks_[m][half] = peak;
      totals_[m][half] *= kept;
#pragma unroll
      for (int i = 0; i < kHead / 4; ++i) sums_[m][i / 2][2 * half + i % 2] *= kept;
#pragma unroll
      for (int i = 0; i < kKeys / 4; ++i) {
        float& score = scores[m][i / 2][2 * half + i % 2];
        score = FastExp2(score * scale - peak * scale);
        totals_[m][half] += score;
      }
    }
  }

  // Two result tiles side by side have the layout of mma's left operand.
  __device__ void Accumulate(const Scores& weights, const Row* values) {
#pragma unroll
    for (int k = 0; k < kKeys / 8; k += 2) {
      uint32_t a[kTiles][4];
#pragma unroll
      for (int i = 0; i < 4 * kTiles; ++i) {
        const float* pair = &weights[i / 4][k + i % 4 / 2][i % 2 * 2];
        a[i / 4][i % 4] = RoundPair<T>(pair[0], pair[1]);
      }
#pragma unroll
      for (int n = 0; n < kHead / 8; n += 2) {
        uint32_t b[4] = {};
        LoadMatrices<true>(b, &values[8 * k + Lane() % 16][8 * n + Lane() / 16 * 8]);
#pragma unroll
        for (int m = 0; m < kTiles; ++m) {
          MultiplyAdd<T>(sums_[m][n], a[m], b[0], b[1]);
          MultiplyAdd<T>(sums_[m][n + 1], a[m], b[2], b[3]);
        }
      }
    }
  }

  uint32_t q_[kTiles][kHead / 16][4] = {};
  float sums_[kTiles][kHead / 8][4] = {};
  float peaks_[kTiles][2];
  float totals_[kTiles][2] = {};  // The sum of the weights in this lane's columns.
};

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_CUDA_FLASH_SOFTMAX_H_
