// Launching kernels, and warp-wide sums.

#ifndef TERCET_KERNELS_CUDA_LAUNCH_H_
#define TERCET_KERNELS_CUDA_LAUNCH_H_

#include "kernels/cuda/hardware.h"
#include "kernels/cuda/ops.h"

namespace tercet::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kFullWarp = 0xFFFFFFFF;

// Kernels that give a warp to each row use this many warps a block.
inline constexpr int kRowsPerBlock = 4;

TERCET_HD constexpr unsigned Blocks(int64_t items, int per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

// Every kernel takes its op by value.
template <typename Arguments>
void Launch(void (*kernel)(Arguments), const char* name, dim3 grid, dim3 block, Arguments arguments,
            Context& context) {
  void* pointers[] = {static_cast<void*>(&arguments)};
  NameNextLaunch(name);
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

// Every lane of the warp must call these. Each gets the sum over its own `lanes` neighbours.
template <typename T>
__device__ T WarpSum(T value, int lanes = kWarpSize) {
  for (int distance = lanes / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(kFullWarp, value, distance);
  return value;
}

// The greatest among the lanes that are a multiple of `apart` away.
__device__ inline float WarpMax(float value, int apart = 1) {
  for (int distance = kWarpSize / 2; distance >= apart; distance /= 2)
    value = fmaxf(value, __shfl_xor_sync(kFullWarp, value, distance));
  return value;
}

// Calls `visit` with each lane for which `chosen` is true, in order. Returns a bit for each.
template <typename Visit>
__device__ uint32_t ForEachLane(bool chosen, const Visit& visit) {
  const uint32_t all = __ballot_sync(kFullWarp, chosen);
  for (uint32_t lanes = all; lanes != 0; lanes &= lanes - 1)
    visit(__ffs(static_cast<int>(lanes)) - 1);
  return all;
}

}  // namespace tercet::cuda

#endif  // TERCET_KERNELS_CUDA_LAUNCH_H_
