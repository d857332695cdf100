// Attention without tensor cores. It runs for float32, for unusual head sizes, and when tensor
// cores are disabled.

#include "kernels/cuda/attention.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

constexpr int kAttentionThreads = 128;
constexpr int kKeysPerTile = 32;
// A thread keeps this many elements of a query and of its result in registers.
// Larger heads are shared among neighbouring lanes.
constexpr int kSlice = 32;

// It streams the sequence's keys and values through shared memory with a running softmax. So no
// score is stored, and a sequence may have any length.
template <typename T, int kLanesPerQuery>
__device__ void Attend(const Attention& op, const HeadPlace& place, int first_query) {
  constexpr int kPadded = kSlice * kLanesPerQuery;
  constexpr int kQueries = kAttentionThreads / kLanesPerQuery;
  __shared__ float keys[kKeysPerTile][kPadded];
  __shared__ float values[kKeysPerTile][kPadded];

  const int length = place.tile.length;
  const int thread = static_cast<int>(threadIdx.x);
  const int query = first_query + thread / kLanesPerQuery;
  // This lane has elements part, part + kLanesPerQuery, ...
  const int part = thread % kLanesPerQuery;
  const T* qkv = static_cast<const T*>(op.qkv);
  const float scale = 1 / sqrtf(static_cast<float>(op.head_size));
  float q[kSlice];
  float sum[kSlice];
#pragma unroll
  for (int i = 0; i < kSlice; ++i) {
    const int element = i * kLanesPerQuery + part;
    q[i] = 0;
    if (query < length && element < op.head_size) {
      const int column = place.queries + element;
      const float bias = op.query_bias != nullptr ? Pack<T, 1>::Load(op.query_bias, column)[0] : 0;
      q[i] = (ToFloat(qkv[place.In(query, column)]) + bias) * scale;
    }
    sum[i] = 0;
  }
  float peak = -HUGE_VALF;
  float total = 0;
  const TokenRange seen = SeenKeys(op, first_query, kQueries, length);
  for (int tile = seen.begin; tile < seen.end; tile += kKeysPerTile) {
    const int count = seen.end - tile < kKeysPerTile ? seen.end - tile : kKeysPerTile;
    __syncthreads();
    for (int i = thread; i < count * kPadded; i += kAttentionThreads) {
      const int key = i / kPadded;
      const int element = i % kPadded;
      const size_t at = place.In(tile + key, element);
      keys[key][element] = element < op.head_size ? ToFloat(qkv[at + place.keys]) : 0.0F;
      values[key][element] = element < op.head_size ? ToFloat(qkv[at + place.values]) : 0.0F;
    }
    __syncthreads();
    for (int key = 0; key < count; ++key) {
      float score = 0;
#pragma unroll
      for (int i = 0; i < kSlice; ++i) score += q[i] * keys[key][i * kLanesPerQuery + part];
      for (int lanes = 1; lanes < kLanesPerQuery; lanes *= 2)
        score += __shfl_xor_sync(kFullWarp, score, lanes);
      const int distance = tile + key - query;
      if (distance < -op.behind || distance > op.ahead) continue;
      if (op.distance_bias != nullptr) score += DistanceBias<T>(op, place.head, distance);
      const float new_peak = fmaxf(peak, score);
      const float kept = expf(peak - new_peak);
      const float weight = expf(score - new_peak);
      peak = new_peak;
      total = total * kept + weight;
#pragma unroll
      for (int i = 0; i < kSlice; ++i)
        sum[i] = sum[i] * kept + weight * values[key][i * kLanesPerQuery + part];
    }
  }
  if (query >= length) return;
#pragma unroll
  for (int i = 0; i < kSlice; ++i) {
    const int element = i * kLanesPerQuery + part;
    if (element < op.head_size)
      Round(sum[i] / total, static_cast<T*>(op.out)[place.Out(op, query, element)]);
  }
}

template <typename T, int kLanesPerQuery>
__global__ void __launch_bounds__(kAttentionThreads, 1) AttentionKernel(Attention op) {
  const HeadPlace place(op);
  for (int done = 0; done < kTileQueries && place.tile.first_query + done < place.tile.length;
       done += kAttentionThreads / kLanesPerQuery)
    Attend<T, kLanesPerQuery>(op, place, place.tile.first_query + done);
}

template <int kLanesPerQuery>
void LaunchAttention(const Attention& op, Context& context) {
  WithElement(op.type, [&](auto element) {
    Launch(AttentionKernel<decltype(element), kLanesPerQuery>, "Attention", AttentionBlocks(op),
           kAttentionThreads, op, context);
  });
}

}  // namespace

void Run(const Attention& op, Context& context) {
  if (context.tensor_cores && RunOnTensorCores(op, context)) return;
  if (op.rotations != nullptr) Run(RotationOf(op), context);
  static_assert(kMaxHeadSize == 4 * kSlice);
  if (op.head_size <= kSlice) return LaunchAttention<1>(op, context);
  if (op.head_size <= 2 * kSlice) return LaunchAttention<2>(op, context);
  LaunchAttention<4>(op, context);
}

}  // namespace tercet::cuda
