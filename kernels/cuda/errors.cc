// CUDA's and cuBLAS's errors as statuses. INTERNAL means that the device is lost.

#include <string>

#include "base/status.h"
#include "kernels/cuda/ops.h"
#include "kernels/gpu_problem.h"

namespace tercet::cuda {

absl::Status ToStatus(cudaError_t error, const char* what) {
  if (error == cudaSuccess) return absl::OkStatus();
  const std::string message = Cat(what, ": ", cudaGetErrorString(error));
  switch (error) {
    case cudaErrorMemoryAllocation:
      cudaGetLastError();  // This error is not sticky, so clear it.
      return absl::ResourceExhaustedError(message);
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion: return ProblemStatus(GpuProblem::kOldDriver, message);
    case cudaErrorDevicesUnavailable: return ProblemStatus(GpuProblem::kDeviceBusy, message);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction: return ProblemStatus(GpuProblem::kNoMatchingCode, message);
    default: return absl::InternalError(message);
  }
}

absl::Status ToStatus(cublasStatus_t error, const char* what) {
  if (error == CUBLAS_STATUS_SUCCESS) return absl::OkStatus();
  const std::string message = Cat(what, ": ", cublasGetStatusString(error));
  switch (error) {
    // cublasCreate gives the first on a GPU that is too full for its context.
    case CUBLAS_STATUS_NOT_INITIALIZED:
    case CUBLAS_STATUS_ALLOC_FAILED: return absl::ResourceExhaustedError(message);
    case CUBLAS_STATUS_ARCH_MISMATCH: return ProblemStatus(GpuProblem::kGpuTooOld, message);
    default: return absl::InternalError(message);
  }
}

}  // namespace tercet::cuda
