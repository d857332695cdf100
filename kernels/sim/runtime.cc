// The simulator's devices, streams and copies.

#include <cuda_runtime.h>

#include <cstring>
#include <utility>

#include "kernels/sim/memory.h"
#include "kernels/sim/stream.h"

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInvalidConfiguration: return "invalid launch configuration";
    case cudaErrorInvalidDevice: return "invalid device ordinal";
    case cudaErrorInvalidResourceHandle: return "invalid stream";
    case cudaErrorLaunchFailure: return "a kernel's threads wait at different barriers";
    default: return "no error";
  }
}

cudaError_t cudaSetDevice(int device) { return device == 0 ? cudaSuccess : cudaErrorInvalidDevice; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {"Tercet CUDA simulator", tercet::sim::kDeviceMemoryBytes};
  return cudaSetDevice(device);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  for (const auto& work : std::exchange(stream->pending, {})) {
    if (const cudaError_t error = work(); error != cudaSuccess) return error;
  }
  return cudaSuccess;
}

// Stricter than CUDA, which takes pageable memory too but then does not overlap the copy.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const bool upload = kind == cudaMemcpyHostToDevice;
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  if (!tercet::sim::IsDeviceMemory(upload ? to : from, bytes) ||
      !tercet::sim::IsPinnedMemory(upload ? from : to, bytes)) {
    return cudaErrorInvalidValue;
  }
  stream->pending.emplace_back([=] {
    std::memcpy(to, from, bytes);
    return cudaSuccess;
  });
  return cudaSuccess;
}
