// Greedy k-means++, as engine/vectors/seeding.h has it.

#include <cmath>

#include "kernels/cuda/k_means.h"

namespace tercet::cuda {
namespace {

// The first centroid has only one trial.
TERCET_HD int TrialCount(const KMeansStep& op) { return op.chosen == 0 ? 1 : op.trials; }

__device__ int TrialPoint(const KMeansStep& op, int trial) {
  return op.chosen == 0 ? op.sample[op.first_trial] : op.trial_points[trial];
}

__device__ double* NearestAfter(const KMeansStep& op, int chosen, int trial) {
  return op.nearest + static_cast<size_t>(chosen % 2 * op.trials + trial) * op.sample_size;
}

// A warp for each sampled point.
__global__ void TransposeSampleKernel(KMeansStep op) {
  if (WarpRow() >= op.sample_size) return;
  for (int i = Lane(); i < op.dimensions; i += kWarpSize) {
    op.sample_columns[static_cast<size_t>(i) * op.sample_size + WarpRow()] =
        PointAt(op, op.sample[WarpRow()])[i];
  }
}

// A block for each run of the sample, with a warp for each trial and a lane for each point.
__global__ void __launch_bounds__(1024, 1) TryKernel(KMeansStep op) {
  static_assert(kSeedingRun == kWarpSize);
  __shared__ double gains[kWarpSize][kSeedingRun];
  __shared__ double distances[kWarpSize][kSeedingRun];
  const int trial = static_cast<int>(threadIdx.y);
  const int first = static_cast<int>(blockIdx.x) * kSeedingRun;
  const int member = first + Lane();
  const bool inside = member < op.sample_size;
  const float* point = PointAt(op, TrialPoint(op, trial));

  double before = 0;
  float rough = 0;
  if (inside) {
    before = op.chosen == 0 ? HUGE_VAL : NearestAfter(op, op.chosen - 1, *op.best_trial)[member];
    const float* column = op.sample_columns + member;
#pragma unroll 16
    for (int i = 0; i < op.dimensions; ++i, column += op.sample_size)
      rough += (*column - point[i]) * (*column - point[i]);
  }
  double after = before;
  ForEachLane(before > 0 && MayBeNearer(rough, op.dimensions, before), [&](int lane) {
    const double distance =
        WarpDistance(PointAt(op, op.sample[first + lane]), point, op.dimensions);
    if (lane == Lane() && distance < before) after = distance;
  });
  if (inside) NearestAfter(op, op.chosen, trial)[member] = after;
  gains[trial][Lane()] = before - after;
  distances[trial][Lane()] = after;
  __syncthreads();

  if (Lane() >= 2) return;
  double sum = 0;
  for (const double term : Lane() == 0 ? gains[trial] : distances[trial]) sum += term;
  (Lane() == 0 ? op.run_gains : op.run_sums)[static_cast<size_t>(trial) * op.runs() + blockIdx.x] =
      sum;
}

// One warp, with a lane for each trial. It takes the trial that gains most, and draws the next
// ones.
__global__ void ChooseKernel(KMeansStep op) {
  __shared__ double gains[kWarpSize];
  const size_t runs = op.runs();
  if (Lane() < TrialCount(op)) {
    double sum = 0;
#pragma unroll 16
    for (size_t run = 0; run < runs; ++run) sum += op.run_gains[Lane() * runs + run];
    gains[Lane()] = sum;
  }
  __syncthreads();
  int best = 0;
  for (int trial = 1; trial < TrialCount(op); ++trial) {
    if (gains[trial] > gains[best]) best = trial;
  }
  const float* point = PointAt(op, TrialPoint(op, best));
  for (int i = Lane(); i < op.dimensions; i += kWarpSize) CentroidAt(op, op.chosen)[i] = point[i];
  __syncthreads();
  if (Lane() == 0) *op.best_trial = best;
  if (Lane() >= op.trials) return;
  op.trial_points[Lane()] =
      op.sample[DrawByWeight(NearestAfter(op, op.chosen, best), op.run_sums + best * runs,
                             op.sample_size, op.uniforms[Lane()])];
}

}  // namespace

void RunSeeding(const KMeansStep& op, Context& context) {
  if (op.chosen == 0)
    LaunchRows(TransposeSampleKernel, "KMeansSample", op.sample_size, op, context);
  Launch(TryKernel, "KMeansTry", op.runs(), dim3(kWarpSize, TrialCount(op)), op, context);
  Launch(ChooseKernel, "KMeansChoose", 1, kWarpSize, op, context);
}

}  // namespace tercet::cuda
