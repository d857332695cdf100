// The part of cuBLAS that kernels/cuda/ uses.

#ifndef TERCET_KERNELS_SIM_INCLUDE_CUBLAS_V2_H_
#define TERCET_KERNELS_SIM_INCLUDE_CUBLAS_V2_H_

#include <cuda_runtime.h>

// NOLINTBEGIN: the names are NVIDIA's.
enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
};
enum cublasOperation_t { CUBLAS_OP_N = 0, CUBLAS_OP_T = 1 };
using cublasHandle_t = struct cublasContext*;

const char* cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasCreate(cublasHandle_t* handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, size_t bytes);
cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, int k, const float* alpha,
                           const float* a, int lda, const float* b, int ldb, const float* beta,
                           float* c, int ldc);
// NOLINTEND

#endif  // TERCET_KERNELS_SIM_INCLUDE_CUBLAS_V2_H_
