// What the kernels of k-means share.

#ifndef TERCET_KERNELS_CUDA_K_MEANS_H_
#define TERCET_KERNELS_CUDA_K_MEANS_H_

#include "kernels/cuda/launch.h"

namespace tercet::cuda {

__device__ inline const float* PointAt(const KMeansStep& op, size_t index) {
  return op.points + index * op.dimensions;
}
__device__ inline float* CentroidAt(const KMeansStep& op, size_t index) {
  return op.centroids + index * op.dimensions;
}

// The intrinsics keep nvcc from fusing the two, which would round once where the host rounds twice.
__device__ inline double AddSquaredDifference(double sum, double a, double b) {
  return __dadd_rn(sum, __dmul_rn(a - b, a - b));
}

// The host's SquaredDistance, bit for bit: its 32 partial sums are a warp's lanes.
__device__ inline double WarpDistance(const float* a, const float* b, int count) {
  double sum = 0;
  for (int i = Lane(); i < count; i += kWarpSize) sum = AddSquaredDifference(sum, a[i], b[i]);
  return WarpSum(sum);
}

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_CUDA_K_MEANS_H_
