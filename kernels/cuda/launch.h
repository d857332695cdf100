// Launching kernels, and warp-wide sums.

#ifndef TERCET_KERNELS_CUDA_LAUNCH_H_
#define TERCET_KERNELS_CUDA_LAUNCH_H_

#include "kernels/cuda/ops.h"

namespace tercet::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kFullWarp = 0xFFFFFFFF;

// Kernels that give a warp to each row use this many warps a block.
inline constexpr int kRowsPerBlock = 4;

constexpr unsigned Blocks(int items, int per_block) { return (items + per_block - 1) / per_block; }

// Every kernel takes its op by value.
template <typename Arguments>
void Launch(void (*kernel)(Arguments), const char* name, dim3 grid, dim3 block, Arguments arguments,
            Context& context) {
  void* pointers[] = {static_cast<void*>(&arguments)};
  context.Check(cudaLaunchKernel(kernel, grid, block, pointers, 0, context.stream), name);
}

// Launches a warp for each of `rows`. A thread finds its row with WarpRow, and its lane with Lane.
template <typename Arguments>
void LaunchRows(void (*kernel)(Arguments), const char* name, int rows, const Arguments& arguments,
                Context& context) {
  Launch(kernel, name, Blocks(rows, kRowsPerBlock), dim3(kWarpSize, kRowsPerBlock), arguments,
         context);
}

__device__ inline int WarpRow() {
  return static_cast<int>(blockIdx.x * kRowsPerBlock + threadIdx.y);
}
__device__ inline int Lane() { return static_cast<int>(threadIdx.x); }

// Every lane of the warp must call it, and each gets the sum.
__device__ inline float WarpSum(float value) {
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(kFullWarp, value, distance);
  return value;
}

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_CUDA_LAUNCH_H_
