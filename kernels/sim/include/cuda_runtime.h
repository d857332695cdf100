// The part of CUDA's runtime and language that kernels/cuda/ uses, for the host
// compiler. With it the simulator builds where there is no CUDA toolkit.

#ifndef TERCET_KERNELS_SIM_INCLUDE_CUDA_RUNTIME_H_
#define TERCET_KERNELS_SIM_INCLUDE_CUDA_RUNTIME_H_

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>

// NOLINTBEGIN: the names are NVIDIA's.
#define __global__
#define __device__
#define __launch_bounds__(...)
#ifdef __SANITIZE_ADDRESS__
#define __shared__ static  // Thread-local arrays get no red zones.
#else
#define __shared__ static thread_local  // A host thread runs one block at a time.
#endif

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
  cudaErrorInsufficientDriver = 35,
  cudaErrorDevicesUnavailable = 46,
  cudaErrorInvalidDeviceFunction = 98,
  cudaErrorInvalidDevice = 101,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorUnsupportedPtxVersion = 222,
  cudaErrorInvalidResourceHandle = 400,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
  cudaErrorMisalignedAddress = 716,
  cudaErrorLaunchFailure = 719,
};
enum cudaDeviceAttr { cudaDevAttrMemoryPoolsSupported = 115 };
enum cudaLimit { cudaLimitStackSize = 0 };
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost = 2 };
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaHostAllocPortable = 1;
inline constexpr unsigned cudaHostAllocMapped = 2;

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem;
  int major, minor;
};
using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaDeviceReset();
cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceGetPCIBusId(char* id, int size, int device);
cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest);
cudaError_t cudaMemGetInfo(size_t* available, size_t* total);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaMalloc(void** data, size_t bytes);
cudaError_t cudaFree(void* data);
cudaError_t cudaMallocAsync(void** data, size_t bytes, cudaStream_t stream);
cudaError_t cudaFreeAsync(void* data, cudaStream_t stream);
cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags);
cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void* data);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreate(cudaEvent_t* event);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

namespace tercet::sim {
cudaError_t Launch(std::function<void()> thread, std::span<const uintptr_t> arguments, dim3 grid,
                   dim3 shape, size_t shared_bytes, cudaStream_t stream);
void Barrier(int site);
uint64_t ShuffleXor(unsigned mask, uint64_t value, int lanes, int site);
unsigned Ballot(unsigned mask, bool vote, int site);
}  // namespace tercet::sim

template <typename Arguments>
cudaError_t cudaLaunchKernel(void (*kernel)(Arguments), dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  static_assert(sizeof(Arguments) <= 4096, "CUDA's limit on a kernel's arguments");
  Arguments copy = *static_cast<Arguments*>(arguments[0]);
  // The arguments' words are searched for pointers, so their padding must not hold stale ones.
  uintptr_t words[sizeof(Arguments) / sizeof(uintptr_t) + 1] = {};
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&copy);
  std::memcpy(words, &copy, sizeof(copy));
#endif
  return tercet::sim::Launch([kernel, copy] { kernel(copy); }, words, grid, block, shared_bytes,
                             stream);
}

inline void __syncthreads(int line = __builtin_LINE()) { tercet::sim::Barrier(line); }

inline float __shfl_xor_sync(unsigned mask, float value, int lanes, int line = __builtin_LINE()) {
  return std::bit_cast<float>(static_cast<uint32_t>(
      tercet::sim::ShuffleXor(mask, std::bit_cast<uint32_t>(value), lanes, line)));
}
inline double __shfl_xor_sync(unsigned mask, double value, int lanes, int line = __builtin_LINE()) {
  return std::bit_cast<double>(
      tercet::sim::ShuffleXor(mask, std::bit_cast<uint64_t>(value), lanes, line));
}
inline unsigned __ballot_sync(unsigned mask, bool vote, int line = __builtin_LINE()) {
  return tercet::sim::Ballot(mask, vote, line);
}

inline unsigned atomicAdd(unsigned* address, unsigned value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __popc(unsigned bits) { return std::popcount(bits); }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dmul_rn(double a, double b) { return a * b; }

inline float rsqrtf(float x) { return 1 / std::sqrt(x); }
// NOLINTEND

#endif  // TERCET_KERNELS_SIM_INCLUDE_CUDA_RUNTIME_H_
