// The simulator's cuBLAS.

#include <cublas_v2.h>
#include <dnnl.h>
#include <omp.h>

#include <algorithm>
#include <cstdint>

#include "kernels/sim/memory.h"
#include "kernels/sim/stream.h"

struct cublasContext {  // NOLINT(readability-identifier-naming): NVIDIA's name.
  cudaStream_t stream = nullptr;
};

namespace {

// A column-major matrix must lie in device memory, with room for its rows in each column.
bool IsMatrix(const float* data, int rows, int columns, int leading) {
  return rows > 0 && columns > 0 && leading >= rows &&
         tercet::sim::IsDeviceMemory(
             data, (static_cast<size_t>(columns - 1) * leading + rows) * sizeof(float));
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t /*status*/) {
  return "an unsupported value was passed";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t /*handle*/, void* workspace, size_t bytes) {
  const bool usable = reinterpret_cast<uintptr_t>(workspace) % 256 == 0 &&
                      tercet::sim::IsDeviceMemory(workspace, bytes);
  return usable ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa,
                           cublasOperation_t transb, int m, int n, int k, const float* alpha,
                           const float* a, int lda, const float* b, int ldb, const float* beta,
                           float* c, int ldc) {
  const bool plain_a = transa == CUBLAS_OP_N;
  const bool plain_b = transb == CUBLAS_OP_N;
  if (handle->stream == nullptr || !IsMatrix(a, plain_a ? m : k, plain_a ? k : m, lda) ||
      !IsMatrix(b, plain_b ? k : n, plain_b ? n : k, ldb) || !IsMatrix(c, m, n, ldc)) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  handle->stream->pending.emplace_back([=, scale = *alpha, keep = *beta] {
    omp_set_num_threads(1);
    // oneDNN is row-major, so it computes C' = B' * A'.
    const dnnl_status_t status = dnnl_sgemm(plain_b ? 'N' : 'T', plain_a ? 'N' : 'T', n, m, k,
                                            scale, b, ldb, a, lda, keep, c, ldc);
    return status == dnnl_success ? cudaSuccess : cudaErrorInvalidValue;
  });
  return CUBLAS_STATUS_SUCCESS;
}
