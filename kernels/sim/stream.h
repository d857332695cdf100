// A simulated stream. Its work waits until the host asks for it, so a host that
// reads a result or reuses a buffer too soon gets wrong data.

#ifndef TERCET_KERNELS_SIM_STREAM_H_
#define TERCET_KERNELS_SIM_STREAM_H_

#include <cuda_runtime.h>

#include <functional>
#include <vector>

struct CUstream_st {  // NOLINT(readability-identifier-naming): NVIDIA's name.
  std::vector<std::function<cudaError_t()>> pending;
};

#endif  // TERCET_KERNELS_SIM_STREAM_H_
