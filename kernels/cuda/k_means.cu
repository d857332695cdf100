// Lloyd's rounds. Unless it says otherwise, a kernel has a warp for each point or cluster.

#include <algorithm>
#include <cmath>

#include "kernels/cuda/k_means.h"
#include "kernels/cuda/pack.h"

namespace tercet::cuda {
namespace {

// SumKernel's warps each take this many dimensions of a cluster, per lane.
constexpr int kSumsPerLane = 4;

// Sets row `index` of `out`, and returns its squared norm.
__device__ float RoundVector(const KMeansStep& op, const float* vector, size_t index,
                             KMeansStep::Rounded out) {
  float squares = 0;
  for (int i = Lane(); i < op.padded_dimensions(); i += kWarpSize) {
    const float x =
        i < op.dimensions ? static_cast<float>((vector[i] - op.centre[i]) * op.scale) : 0;
    squares += x * x;
    Pack<Half, 1> half;
    half.Set(0, x);
    half.Store(out.halves, index * op.padded_dimensions() + i);
  }
  squares = WarpSum(squares);
  // The second term stands for the error of subnormal elements, which is not relative.
  if (Lane() == 0)
    out.norms[index] =
        1.002F * sqrtf(squares) + 0x1p-13F * sqrtf(static_cast<float>(op.dimensions));
  return squares;
}

__global__ void PrepareKernel(KMeansStep op) {
  const size_t row = WarpRow();
  if (WarpRow() >= op.count) return;
  RoundVector(op, PointAt(op, row), row, op.rounded_points);
  if (Lane() == 0) op.summed_labels[row] = -1;
  if (WarpRow() >= op.k) return;
  for (int i = Lane(); i < op.dimensions; i += kWarpSize) op.sums[row * op.dimensions + i] = 0;
  if (Lane() == 0) op.clusters[row].move = 0;
}

// A warp for each tile of points.
__global__ void ListChangesKernel(KMeansStep op) {
  if (WarpRow() >= op.change_tiles()) return;
  const int start = WarpRow() * KMeansStep::kChangeTile;
  int count = 0;
  for (int done = 0; done < KMeansStep::kChangeTile && start + done < op.count; done += kWarpSize) {
    const int point = start + done + Lane();
    KMeansStep::Change change = {};
    if (point < op.count) change = {point, op.summed_labels[point], op.labels[point]};
    const uint32_t changed = __ballot_sync(kFullWarp, change.from != change.to);
    if (change.from != change.to) {
      op.changes[start + count + __popc(changed & ((1U << Lane()) - 1))] = change;
      op.summed_labels[point] = change.to;
    }
    count += __popc(changed);
  }
  if (Lane() == 0) op.change_counts[WarpRow()] = count;
}

// Adds the points that joined a cluster to its sum, and subtracts those that left, in their order.
// blockIdx.y is a strip of the dimensions.
__global__ void __launch_bounds__(kRowsPerBlock* kWarpSize, 1) SumKernel(KMeansStep op) {
  const int cluster = WarpRow();
  if (cluster >= op.k) return;
  const auto for_each_dimension = [&](const auto& visit) {
#pragma unroll
    for (int j = 0; j < kSumsPerLane; ++j) {
      const int i = (static_cast<int>(blockIdx.y) * kSumsPerLane + j) * kWarpSize + Lane();
      if (i < op.dimensions) visit(j, i);
    }
  };
  double* const stored = op.sums + static_cast<size_t>(cluster) * op.dimensions;
  double sums[kSumsPerLane] = {};
  for_each_dimension([&](int j, int i) { sums[j] = stored[i]; });
  for (int tile = 0; tile < op.change_tiles(); ++tile) {
    const KMeansStep::Change* changes = op.changes + size_t{KMeansStep::kChangeTile} * tile;
    for (int left = op.change_counts[tile]; left > 0; left -= kWarpSize, changes += kWarpSize) {
      const KMeansStep::Change own =
          Lane() < left ? changes[Lane()] : KMeansStep::Change{0, -1, -1};
      ForEachLane(own.from == cluster || own.to == cluster, [&](int lane) {
        const double sign = changes[lane].to == cluster ? 1 : -1;
        const float* point = PointAt(op, changes[lane].point);
        for_each_dimension([&](int j, int i) { sums[j] += sign * point[i]; });
      });
    }
  }
  for_each_dimension([&](int j, int i) { stored[i] = sums[j]; });
}

__global__ void __launch_bounds__(kRowsPerBlock* kWarpSize, 1) MoveKernel(KMeansStep op) {
  const size_t cluster = WarpRow();
  if (WarpRow() >= op.k) return;
  const uint32_t size = op.clusters[cluster].size;
  float* const centroid = CentroidAt(op, cluster);
  double move = 0;
  for (int i = Lane(); i < op.dimensions && size > 0; i += kWarpSize) {
    const auto mean = static_cast<float>(op.sums[cluster * op.dimensions + i] / size);
    move = AddSquaredDifference(move, mean, centroid[i]);
    centroid[i] = mean;
  }
  move = WarpSum(move);
  if (Lane() == 0) op.clusters[cluster].move = move;
}

__global__ void RoundCentroidsKernel(KMeansStep op) {
  const int cluster = WarpRow();
  if (cluster >= op.k) return;
  const float squares = RoundVector(op, CentroidAt(op, cluster), cluster, op.rounded_centroids);
  if (Lane() != 0) return;
  op.half_squares[cluster] = squares / 2;
  op.clusters[cluster].size = op.clusters[cluster].arrivals = 0;
}

struct PointSlice {
  KMeansStep op;
  int first;
  int count;
};

// The nearest centroid c to a point p has the greatest p.c - |c|^2 / 2. Each whose bounds on that
// leave it a chance is measured exactly, unless it is the only one.
__global__ void __launch_bounds__(kRowsPerBlock* kWarpSize, 1) NearestKernel(PointSlice slice) {
  const KMeansStep& op = slice.op;
  if (WarpRow() >= slice.count) return;
  const int point = slice.first + WarpRow();
  const float* scores = op.scores + static_cast<size_t>(WarpRow()) * op.padded_k();
  const float a = op.rounded_points.norms[point];
  // The last two terms cover the roundings of the centring and of the squared norm.
  const auto bound = [&](int cluster, float sign) {
    const float b = op.rounded_centroids.norms[cluster];
    const float error = HalfDotError(op.dimensions) * a * b + 0x1p-20F * (a + b) * (a + b) +
                        static_cast<float>(op.dimensions) * 0x1p-24F * b * b;
    return scores[cluster] - op.half_squares[cluster] + sign * error;
  };
  float least = -HUGE_VALF;
  float highest = -HUGE_VALF;
  float second = -HUGE_VALF;
  int own_best = 0;
#pragma unroll 8
  for (int cluster = Lane(); cluster < op.k; cluster += kWarpSize) {
    const float high = bound(cluster, 1);
    least = fmaxf(least, bound(cluster, -1));
    second = fmaxf(second, fminf(high, highest));
    if (high > highest) own_best = cluster;
    highest = fmaxf(highest, high);
  }
  least = WarpMax(least);

  int label = own_best;
  bool writes = highest >= least;
  if (__popc(__ballot_sync(kFullWarp, writes)) > 1 ||
      __ballot_sync(kFullWarp, second >= least) != 0) {
    double nearest = HUGE_VAL;
    for (int first = 0; first < op.k; first += kWarpSize) {
      ForEachLane(first + Lane() < op.k && bound(first + Lane(), 1) >= least, [&](int lane) {
        const double distance =
            WarpDistance(PointAt(op, point), CentroidAt(op, first + lane), op.dimensions);
        if (distance < nearest) label = first + lane;
        nearest = fmin(nearest, distance);
      });
    }
    writes = Lane() == 0;
  }
  if (!writes) return;
  op.labels[point] = label;
  atomicAdd(&op.clusters[label].size, 1U);
  if (op.summed_labels[point] != label) atomicAdd(&op.clusters[label].arrivals, 1U);
}

__global__ void MeasureKernel(KMeansStep op) {
  const int point = WarpRow();
  if (point >= op.count) return;
  const double distance =
      WarpDistance(PointAt(op, point), CentroidAt(op, op.labels[point]), op.dimensions);
  if (Lane() == 0) op.distances[point] = distance;
}

void Assign(const KMeansStep& op, Context& context) {
  LaunchRows(RoundCentroidsKernel, "KMeansRound", op.k, op, context);
  for (int first = 0; first < op.count; first += op.slice) {
    const PointSlice slice = {op, first, std::min(op.slice, op.count - first)};
    Multiply({.x = op.rounded_points.halves + static_cast<size_t>(first) * op.padded_dimensions(),
              .weights = op.rounded_centroids.halves,
              .rows = slice.count,
              .inner = op.padded_dimensions(),
              .columns = op.k,
              .out = op.scores,
              .type = DType::kFloat16,
              .transposed = true},
             DType::kFloat32, op.padded_k(), context);
    LaunchRows(NearestKernel, "KMeansNearest", slice.count, slice, context);
  }
}

}  // namespace

void Run(const KMeansStep& op, Context& context) {
  switch (op.kind) {
    case KMeansStep::kPrepare:
      return LaunchRows(PrepareKernel, "KMeansPrepare", op.count, op, context);
    case KMeansStep::kSeed: return RunSeeding(op, context);
    case KMeansStep::kMove:
      LaunchRows(ListChangesKernel, "KMeansChanges", op.change_tiles(), op, context);
      Launch(SumKernel, "KMeansSum",
             dim3(Blocks(op.k, kRowsPerBlock), Blocks(op.dimensions, kSumsPerLane * kWarpSize)),
             dim3(kWarpSize, kRowsPerBlock), op, context);
      return LaunchRows(MoveKernel, "KMeansMove", op.k, op, context);
    case KMeansStep::kAssign: return Assign(op, context);
    case KMeansStep::kMeasure:
      return LaunchRows(MeasureKernel, "KMeansMeasure", op.count, op, context);
  }
}

}  // namespace tercet::cuda
