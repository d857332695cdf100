#include <cmath>

#include "kernels/cuda/launch.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

constexpr int kScreenWarps = 8;
constexpr int kSelectWarps = 16;
constexpr int kSelectThreads = kSelectWarps * kWarpSize;
// Of a histogram of scores from -1 to 1. A bin is narrower than a score's error.
constexpr int kBins = 4096;

// One group of rows.
struct RowGroup {
  __device__ RowGroup(const TopK& op, int index) {
    int low = 0;
    for (int high = op.part_count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (op.parts[middle].first_group <= index ? low : high) = middle;
    }
    const PackedRows part = op.parts[low];
    const int within = index - part.first_group;
    const int rows = part.rows - within * kGroupRows;
    vectors = part.vectors + PackedIndex(within * kGroupRows, 0, op.dimensions);
    visible = rows < kGroupRows ? (1U << rows) - 1 : kFullWarp;
    if (part.hidden != nullptr) visible &= ~part.hidden[within];
  }

  // A score of `row`, or minus infinity if the row is to be passed over.
  __device__ float IfVisible(int row, float score) const {
    return (visible >> row & 1) != 0 ? score : -HUGE_VALF;
  }

  // The score of this lane's row, without tensor cores.
  __device__ float Score(const TopK& op, int query) const {
    float sum = 0;
#pragma unroll 8
    for (int i = 0; i < op.dimensions; i += 8) {
      const auto x = Pack<Half, 8>::Load(vectors, PackedIndex(Lane(), i, op.dimensions));
      const auto q = Pack<Half, 8>::Load(op.queries, PackedIndex(query, i, op.dimensions));
#pragma unroll
      for (int k = 0; k < 8; ++k) sum += x[k] * q[k];
    }
    return IfVisible(Lane(), sum);
  }

  const uint16_t* vectors;
  uint32_t visible;
};

// A warp takes one group and `kTiles` tiles of 8 queries. Each lane loads eight neighbouring
// dimensions straight into mma's registers. That is not the order in which mma numbers them, but
// both operands have the same one, so the sums are right.
template <int kTiles>
__global__ void __launch_bounds__(kScreenWarps* kWarpSize, 1) MaximaKernel(TopK op) {
  using Pairs = Pack<uint32_t, 4>;
  // Blocks with the same rows are neighbours, so that they find them in the cache.
  const unsigned passes = Blocks(op.query_count, kTiles * kPackedRows);
  const int first_query = static_cast<int>(blockIdx.x % passes) * kTiles * kPackedRows;
  const int index = static_cast<int>(blockIdx.x / passes * kScreenWarps + threadIdx.y);
  if (index >= op.groups) return;
  const RowGroup group(op, index);
  const auto load = [&](const uint16_t* vectors, int row, int dimension) {
    return Pairs::Load(vectors,
                       PackedIndex(row, 0, op.dimensions) / 2 + size_t{4} * (dimension + Lane()));
  };

  float sums[kTiles][2][4] = {};
#pragma unroll(kTiles == 1 ? 4 : 1)
  for (int i = 0; i < op.dimensions; i += kPackedDimensions) {
    Pairs x[2][2];
#pragma unroll
    for (int m = 0; m < 4; ++m) x[m / 2][m % 2] = load(group.vectors, m * kPackedRows, i);
#pragma unroll
    for (int n = 0; n < kTiles; ++n) {
      const int query = first_query + n * kPackedRows;
      const Pairs q = load(op.queries, query < op.query_count ? query : 0, i);
#pragma unroll
      for (int step = 0; step < 4; ++step) {
        const int m = step % 2;
        const int k = step / 2 * 2;
        const uint32_t a[4] = {x[m][0].elements[k], x[m][1].elements[k], x[m][0].elements[k + 1],
                               x[m][1].elements[k + 1]};
        MultiplyAdd<Half>(sums[n][m], a, q.elements[k], q.elements[k + 1]);
      }
    }
  }

#pragma unroll
  for (int column = 0; column < 2 * kTiles; ++column) {
    float best = -HUGE_VALF;
#pragma unroll
    for (int m = 0; m < 4; ++m) {
      best = fmaxf(best, group.IfVisible(m * kPackedRows + Lane() / 4,
                                         sums[column / 2][m / 2][m % 2 * 2 + column % 2]));
    }
    best = WarpMax(best, 4);
    const int query = first_query + column / 2 * kPackedRows + Lane() * 2 + column % 2;
    if (Lane() < 4 && query < op.query_count)
      op.maxima[static_cast<size_t>(query) * op.groups + index] = best;
  }
}

// The same without tensor cores.
__global__ void __launch_bounds__(kRowsPerBlock* kWarpSize, 1) PlainMaximaKernel(TopK op) {
  if (WarpRow() >= op.groups) return;
  const RowGroup group(op, WarpRow());
  for (int query = 0; query < op.query_count; ++query) {
    const float best = WarpMax(group.Score(op, query));
    if (Lane() == 0) op.maxima[static_cast<size_t>(query) * op.groups + WarpRow()] = best;
  }
}

// A score that at least k of `maxima` reach, or -2. The whole block calls it.
__device__ float FloorOfBest(const float* maxima, int count, uint32_t k) {
  constexpr int kSide = 64;
  static_assert(kSide * kSide == kBins);
  __shared__ uint32_t bins[kBins];
  __shared__ uint32_t coarse[kSide];
  __shared__ float lower_edge;
  const int thread = static_cast<int>(threadIdx.y) * kWarpSize + Lane();
  for (int i = thread; i < kBins; i += kSelectThreads) bins[i] = 0;
  __syncthreads();
#pragma unroll 8
  for (int i = thread; i < count; i += kSelectThreads) {
    const float place = fminf((maxima[i] + 1) * (kBins / 2.0F), kBins - 1);
    if (place >= 0) atomicAdd(&bins[static_cast<int>(place)], 1U);
  }
  __syncthreads();
  if (thread < kSide) {
    uint32_t sum = 0;
    for (int i = 0; i < kSide; ++i) sum += bins[thread * kSide + (thread + i) % kSide];
    coarse[thread] = sum;
  }
  __syncthreads();
  if (thread == 0) {
    uint32_t above = 0;
    int end = kBins;
    for (; end > 0 && above + coarse[end / kSide - 1] < k; end -= kSide)
      above += coarse[end / kSide - 1];
    for (; end > 0 && above + bins[end - 1] < k; --end) above += bins[end - 1];
    lower_edge = end > 0 ? static_cast<float>(end - 1) * (2.0F / kBins) - 1 : -2;
  }
  __syncthreads();
  return lower_edge;
}

// A block for each query. It reads again the groups that come near the floor, and lists their rows.
__global__ void __launch_bounds__(kSelectThreads, 1) SelectKernel(TopK op) {
  const size_t query = blockIdx.x;
  const float* maxima = op.maxima + query * op.groups;
  if (threadIdx.y == 0 && Lane() == 0) op.counts[query] = 0;
  // A wanted row's product is at least the greater of these two, and its score is within the error.
  const float error = HalfDotError(op.dimensions);
  const float wanted = fmaxf(FloorOfBest(maxima, op.groups, op.k) - error, op.least[query]) - error;

  bool full = false;
  for (int word = static_cast<int>(threadIdx.y); word < op.marked_words(); word += kSelectWarps) {
    const int first = word * kWarpSize;
    const bool marked = first + Lane() < op.groups && maxima[first + Lane()] >= wanted;
    const uint32_t bits = ForEachLane(marked, [&](int lane) {
      if (full) return;
      const float score = RowGroup(op, first + lane).Score(op, static_cast<int>(query));
      const uint32_t place = score >= wanted ? atomicAdd(&op.counts[query], 1U) : 0;
      const bool fits = place < static_cast<uint32_t>(op.capacity);
      if (score >= wanted && fits)
        op.found[query * op.capacity + place] = {score, (first + lane) * kGroupRows + Lane()};
      full = __ballot_sync(kFullWarp, !fits) != 0;
    });
    if (Lane() == 0) op.marked[query * op.marked_words() + word] = bits;
  }
}

template <int kTiles>
void LaunchMaxima(const TopK& op, Context& context) {
  Launch(MaximaKernel<kTiles>, "TopK",
         Blocks(op.groups, kScreenWarps) * Blocks(op.query_count, kTiles * kPackedRows),
         dim3(kWarpSize, kScreenWarps), op, context);
}

}  // namespace

void Run(const TopK& op, Context& context) {
  if (!context.tensor_cores) {
    LaunchRows(PlainMaximaKernel, "TopK", op.groups, op, context);
  } else if (op.query_count <= 2 * kPackedRows) {
    LaunchMaxima<1>(op, context);
  } else {
    LaunchMaxima<8>(op, context);
  }
  Launch(SelectKernel, "TopKSelect", op.query_count, dim3(kWarpSize, kSelectWarps), op, context);
}

}  // namespace tercet::cuda
