// Attention on tensor cores, in half precision.

#include "kernels/cuda/attention.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

constexpr int kFlashWarps = 4;
constexpr int kFlashThreads = kFlashWarps * kWarpSize;
constexpr int kWarpQueries = 16;  // The rows of one mma.
constexpr int kQueries = kFlashWarps * kWarpQueries;
constexpr float kLog2E = 1.44269504F;  // Scores are scaled by it, for exp2f.

template <typename T>
__device__ uint32_t PackPair(float low, float high) {
  Pack<T, 2> pair;
  pair.Set(0, low);
  pair.Set(1, high);
  return BitCast<uint32_t>(pair);
}

// One warp's 16 queries, with their running softmax. In mma's layout a lane holds
// rows `Lane() / 4` and that plus 8, and two neighbouring columns of every eight.
template <typename T, int kHead>
struct Queries {
  // Fewer keys at a time for the largest head, so that all stays in registers.
  static constexpr int kKeys = kHead == 128 ? 32 : 64;
  // 16 bytes of padding put the eight rows of an ldmatrix in different banks.
  using Tile = T[kKeys][kHead + 8];

  __device__ void Score(const Tile& keys, int count, float (&scores)[kKeys / 8][4]) const {
#pragma unroll
    for (int n = 0; n < kKeys / 8; ++n) {
      for (float& score : scores[n]) score = 0;
#pragma unroll
      for (int k = 0; k < kHead / 16; k += 2) {
        uint32_t b[4] = {};
        LoadMatrices<false>(b, &keys[n * 8 + Lane() % 8][k * 16 + Lane() / 8 * 8]);
        MultiplyAdd<T>(scores[n], q[k], b[0], b[1]);
        MultiplyAdd<T>(scores[n], q[k + 1], b[2], b[3]);
      }
      const float scale = kLog2E * rsqrtf(kHead);
#pragma unroll
      for (int i = 0; i < 4; ++i)
        scores[n][i] = n * 8 + Lane() % 4 * 2 + i % 2 < count ? scores[n][i] * scale : -HUGE_VALF;
    }
  }

  // `distance` is from the warp's first query to the tile's first key.
  __device__ static void MaskAndBias(const Attention& op, int distance,
                                     float (&scores)[kKeys / 8][4]) {
#pragma unroll
    for (int i = 0; i < kKeys / 2; ++i) {
      const int apart =
          distance + (i / 4 * 8 + Lane() % 4 * 2 + i % 2) - (Lane() / 4 + i % 4 / 2 * 8);
      float& score = scores[i / 4][i % 4];
      score = Sees(op, apart) ? score + kLog2E * DistanceBias<T>(op, apart) : -HUGE_VALF;
    }
  }

  // Turns scores into weights, and rescales what has been summed so far.
  __device__ void Softmax(float (&scores)[kKeys / 8][4]) {
#pragma unroll
    for (int row = 0; row < 2; ++row) {
      float new_peak = peak[row];
#pragma unroll
      for (int i = 0; i < kKeys / 4; ++i)
        new_peak = fmaxf(new_peak, scores[i / 2][2 * row + i % 2]);
      new_peak = fmaxf(new_peak, __shfl_xor_sync(kFullWarp, new_peak, 1));
      new_peak = fmaxf(new_peak, __shfl_xor_sync(kFullWarp, new_peak, 2));
      const float kept = exp2f(peak[row] - new_peak);
      peak[row] = new_peak;
      total[row] *= kept;
#pragma unroll
      for (int i = 0; i < kHead / 4; ++i) sums[i / 2][2 * row + i % 2] *= kept;
#pragma unroll
      for (int i = 0; i < kKeys / 4; ++i) {
        float& score = scores[i / 2][2 * row + i % 2];
        score = exp2f(score - new_peak);
        total[row] += score;
      }
    }
  }

  // Two result tiles side by side have the layout of mma's left operand.
  __device__ void Accumulate(const float (&weights)[kKeys / 8][4], const Tile& values) {
#pragma unroll
    for (int k = 0; k < kKeys / 8; k += 2) {
      const uint32_t a[4] = {PackPair<T>(weights[k][0], weights[k][1]),
                             PackPair<T>(weights[k][2], weights[k][3]),
                             PackPair<T>(weights[k + 1][0], weights[k + 1][1]),
                             PackPair<T>(weights[k + 1][2], weights[k + 1][3])};
#pragma unroll
      for (int n = 0; n < kHead / 8; n += 2) {
        uint32_t b[4] = {};
        LoadMatrices<true>(b, &values[k * 8 + Lane() % 16][n * 8 + Lane() / 16 * 8]);
        MultiplyAdd<T>(sums[n], a, b[0], b[1]);
        MultiplyAdd<T>(sums[n + 1], a, b[2], b[3]);
      }
    }
  }

  uint32_t q[kHead / 16][4];
  float sums[kHead / 8][4] = {};
  float peak[2] = {-1e30F, -1e30F};  // Finite, since a query may see none of a tile.
  float total[2] = {};               // The sum of the weights in this lane's columns.
};

// A block takes one head of 64 queries, and streams the keys and values through shared memory.
// With `kUnmasked`, every query sees every key, with no bias.
template <typename T, int kHead, bool kUnmasked>
__global__ void __launch_bounds__(kFlashThreads, 1) FlashAttentionKernel(Attention op) {
  using State = Queries<T, kHead>;
  using Pair = Pack<T, 2>;
  using Wide = Pack<T, 8>;
  alignas(16) __shared__ typename State::Tile keys;
  alignas(16) __shared__ typename State::Tile values;

  const int first = op.offsets[blockIdx.x];
  const int length = op.offsets[blockIdx.x + 1] - first;
  if (static_cast<int>(blockIdx.z) * kQueries >= length) return;
  const int warp_query = static_cast<int>(blockIdx.z * kQueries + threadIdx.y * kWarpQueries);
  const size_t width = static_cast<size_t>(op.heads) * kHead;
  const size_t head = static_cast<size_t>(blockIdx.y) * kHead;

  const HeadPlace place(op);

  State state;
#pragma unroll
  for (int i = 0; i < kHead / 4; ++i) {
    const int query = warp_query + Lane() / 4 + i % 2 * 8;
    const size_t column = head + (i / 2 * 8 + Lane() % 4 * 2);
    const Pair x =
        query < length ? Pair::Load(op.qkv, place.stride * (first + query) + column) : Pair();
    const Pair bias = Pair::Load(op.query_bias, column);
    state.q[i / 4][i % 4] = PackPair<T>(x[0] + bias[0], x[1] + bias[1]);
  }
  const TokenRange seen = SeenKeys(op, static_cast<int>(blockIdx.z) * kQueries, kQueries, length);
  for (int tile = seen.begin; tile < seen.end; tile += State::kKeys) {
    __syncthreads();
    for (int i = static_cast<int>(threadIdx.y) * kWarpSize + Lane(); i < State::kKeys * kHead / 8;
         i += kFlashThreads) {
      const int key = i / (kHead / 8);
      const int column = i % (kHead / 8) * 8;
      const size_t at = place.stride * (first + tile + key) + column;
      // Rows past the end get no weight, but zero times garbage could be NaN.
      const bool inside = tile + key < length;
      (inside ? Wide::Load(op.qkv, at + place.keys) : Wide()).Store(keys[key], column);
      (inside ? Wide::Load(op.qkv, at + place.values) : Wide()).Store(values[key], column);
    }
    __syncthreads();
    if (warp_query >= length) continue;
    float scores[State::kKeys / 8][4];
    state.Score(keys, length - tile, scores);
    if constexpr (!kUnmasked) State::MaskAndBias(op, tile - warp_query, scores);
    state.Softmax(scores);
    state.Accumulate(scores, values);
  }
#pragma unroll
  for (int row = 0; row < 2; ++row) {
    float total = state.total[row] + __shfl_xor_sync(kFullWarp, state.total[row], 1);
    total += __shfl_xor_sync(kFullWarp, total, 2);
    const float factor = 1 / total;
    const int query = warp_query + Lane() / 4 + row * 8;
#pragma unroll
    for (int n = 0; n < kHead / 8; ++n) {
      const auto pair = BitCast<Pair>(
          PackPair<T>(state.sums[n][2 * row] * factor, state.sums[n][2 * row + 1] * factor));
      if (query < length)
        pair.Store(op.out, width * (first + query) + head + (n * 8 + Lane() % 4 * 2));
    }
  }
}

template <int kHead, bool kUnmasked>
auto FlashKernel(DType type) {
  return type == DType::kFloat16 ? FlashAttentionKernel<Half, kHead, kUnmasked>
                                 : FlashAttentionKernel<BFloat, kHead, kUnmasked>;
}

template <int kHead>
void LaunchFlash(const Attention& op, Context& context) {
  const bool unmasked =
      op.behind >= op.max_length && op.ahead >= op.max_length && op.distance_bias == nullptr;
  Launch(unmasked ? FlashKernel<kHead, true>(op.type) : FlashKernel<kHead, false>(op.type),
         "FlashAttention", dim3(op.sequences, op.heads, Blocks(op.max_length, kQueries)),
         dim3(kWarpSize, kFlashWarps), op, context);
}

}  // namespace

bool RunOnTensorCores(const Attention& op, Context& context) {
  if (op.type == DType::kFloat32) return false;
  switch (op.head_size) {
    case 32: LaunchFlash<32>(op, context); return true;
    case 64: LaunchFlash<64>(op, context); return true;
    case 128: LaunchFlash<128>(op, context); return true;
    default: return false;
  }
}

}  // namespace tercet::cuda
