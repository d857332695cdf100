// The part of CUDA's runtime and language that kernels/cuda/ uses, for the host
// compiler. With it the simulator builds where there is no CUDA toolkit.

#ifndef TERCET_KERNELS_SIM_INCLUDE_CUDA_RUNTIME_H_
#define TERCET_KERNELS_SIM_INCLUDE_CUDA_RUNTIME_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>

// NOLINTBEGIN: the names are NVIDIA's.
#define __global__
#define __device__
#define __launch_bounds__(...)
// A host thread runs one block at a time.
#define __shared__ static thread_local

struct uint3 {
  unsigned x, y, z;
};
struct dim3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};
extern thread_local constinit uint3 threadIdx, blockIdx;

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInvalidDevice = 101,
  cudaErrorInvalidResourceHandle = 400,
  cudaErrorNotReady = 600,
  cudaErrorLaunchFailure = 719,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2 };
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaHostAllocPortable = 1;

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem;
};
using cudaStream_t = struct CUstream_st*;

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaMalloc(void** data, size_t bytes);
cudaError_t cudaFree(void* data);
cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void* data);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

namespace tercet::sim {
cudaError_t Launch(std::function<void()> thread, dim3 grid, dim3 block, cudaStream_t stream);
uint64_t ShuffleXor(unsigned mask, uint64_t value, int lanes);
}  // namespace tercet::sim

template <typename Arguments>
cudaError_t cudaLaunchKernel(void (*kernel)(Arguments), dim3 grid, dim3 block, void** arguments,
                             size_t /*shared_bytes*/, cudaStream_t stream) {
  return tercet::sim::Launch(
      [kernel, copy = *static_cast<Arguments*>(arguments[0])] { kernel(copy); }, grid, block,
      stream);
}

void __syncthreads();

template <typename T>
T __shfl_xor_sync(unsigned mask, T value, int lanes) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(value));
  bits = tercet::sim::ShuffleXor(mask, bits, lanes);
  std::memcpy(&value, &bits, sizeof(value));
  return value;
}
// NOLINTEND

#endif  // TERCET_KERNELS_SIM_INCLUDE_CUDA_RUNTIME_H_
