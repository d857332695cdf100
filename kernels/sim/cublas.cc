// The simulator's cuBLAS.

#include <cublas_v2.h>
#include <dnnl.h>
#include <omp.h>

#include <cstdint>
#include <vector>

#include "kernels/dtype.h"
#include "kernels/sim/counts.h"
#include "kernels/sim/memory.h"
#include "kernels/sim/settings.h"
#include "kernels/sim/stream.h"

struct cublasContext {  // NOLINT(readability-identifier-naming): NVIDIA's name.
  cudaStream_t stream = nullptr;
};

namespace {

namespace sim = tercet::sim;
using tercet::DType;

cublasStatus_t Refuse(cublasStatus_t status, const char* why) {
  sim::Refuse(cudaErrorInvalidValue, why);
  return status;
}

// Column-major.
struct Matrix {
  const void* data;
  DType type;
  int rows;
  int columns;
  int leading;

  size_t span() const { return static_cast<size_t>(columns - 1) * leading + rows; }

  cublasStatus_t Check(sim::Access access, cudaStream_t stream) const {
    if (rows < 1 || columns < 1 || leading < rows)
      return Refuse(CUBLAS_STATUS_INVALID_VALUE,
                    "a leading dimension is less than the rows, or a size is not positive");
    // cuBLAS needs only the element's alignment, but uses slower kernels below 16 bytes.
    if (reinterpret_cast<uintptr_t>(data) % 16 != 0)
      return Refuse(CUBLAS_STATUS_NOT_SUPPORTED, "a matrix is not aligned to 16 bytes");
    return sim::UseDeviceMemory(data, span() * SizeOf(type), access, stream) == cudaSuccess
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_INVALID_VALUE;
  }

  // The elements as floats, in `copy` unless they are floats already. TF32 keeps 11 bits of each.
  float* Widen(std::vector<float>& copy, bool tf32 = false) const {
    auto* floats = static_cast<float*>(const_cast<void*>(data));
    if (type == DType::kFloat32 && !tf32) return floats;
    copy.resize(span());
    const auto* bits = static_cast<const uint16_t*>(data);
    if (type == DType::kFloat32) {
      for (size_t i = 0; i < copy.size(); ++i)
        copy[i] = std::bit_cast<float>(std::bit_cast<uint32_t>(floats[i]) & ~0x1FFFU);
    } else if (type == DType::kFloat16) {
      for (size_t i = 0; i < copy.size(); ++i) copy[i] = tercet::Float16ToFloat(bits[i]);
    } else {
      for (size_t i = 0; i < copy.size(); ++i) copy[i] = tercet::BFloat16ToFloat(bits[i]);
    }
    return copy.data();
  }
};

DType TypeOf(cudaDataType type) {
  if (type == CUDA_R_32F) return DType::kFloat32;
  return type == CUDA_R_16F ? DType::kFloat16 : DType::kBFloat16;
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t /*status*/) {
  return cudaGetErrorString(cudaErrorInvalidValue);
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (sim::FaultIs("old_gpu")) return Refuse(CUBLAS_STATUS_ARCH_MISMATCH, "the GPU is too old");
  if (sim::FaultIs("full_gpu"))
    return Refuse(CUBLAS_STATUS_NOT_INITIALIZED, "cuBLAS was not initialized");
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t /*mode*/) {
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t /*handle*/, void* workspace, size_t bytes) {
  const auto address = reinterpret_cast<uintptr_t>(workspace);
  if (address % 256 == 0 && sim::IsDeviceAddress(address) && sim::IsDeviceAddress(address + bytes))
    return CUBLAS_STATUS_SUCCESS;
  return Refuse(CUBLAS_STATUS_INVALID_VALUE,
                "the workspace is not device memory aligned to 256 bytes");
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType a_type, int lda, const void* b,
                            cudaDataType b_type, int ldb, const void* beta, void* c,
                            cudaDataType c_type, int ldc, cublasComputeType_t compute,
                            cublasGemmAlgo_t /*algorithm*/) {
  if (sim::CheckStream(handle->stream) != cudaSuccess) return CUBLAS_STATUS_EXECUTION_FAILED;
  if (a_type != b_type || (c_type != a_type && c_type != CUDA_R_32F))
    return Refuse(CUBLAS_STATUS_NOT_SUPPORTED, "that mix of types is not supported");
  if (a_type == CUDA_R_16BF && sim::Capability() < 80)
    return Refuse(CUBLAS_STATUS_NOT_SUPPORTED, "bfloat16 needs compute capability 8.0");
  if (c == a || c == b) return Refuse(CUBLAS_STATUS_INVALID_VALUE, "the result overlaps an input");
  const bool plain_a = transa == CUBLAS_OP_N;
  const bool plain_b = transb == CUBLAS_OP_N;
  const Matrix left = {a, TypeOf(a_type), plain_a ? m : k, plain_a ? k : m, lda};
  const Matrix right = {b, TypeOf(b_type), plain_b ? k : n, plain_b ? n : k, ldb};
  const Matrix result = {c, TypeOf(c_type), m, n, ldc};
  for (const Matrix* matrix : {&left, &right, &result}) {
    const cublasStatus_t status =
        matrix->Check(matrix == &result ? sim::Access::kWrite : sim::Access::kRead, handle->stream);
    if (status != CUBLAS_STATUS_SUCCESS) return status;
  }
  const float scale =
      *static_cast<const float*>(alpha) * (sim::FaultIs("wrong_product") ? 1.5F : 1);
  const bool tf32 = compute != CUBLAS_COMPUTE_32F_PEDANTIC && sim::Tf32IsForced();
  sim::Count("launches");
  sim::Enqueue(handle->stream, [=, keep = *static_cast<const float*>(beta)] {
    thread_local std::vector<float> copies[3];
    float* out = result.Widen(copies[2]);
    omp_set_num_threads(1);
    // oneDNN is row-major, so it computes C' = B' * A'.
    if (dnnl_sgemm(plain_b ? 'N' : 'T', plain_a ? 'N' : 'T', n, m, k, scale,
                   right.Widen(copies[1], tf32), ldb, left.Widen(copies[0], tf32), lda, keep, out,
                   ldc) != dnnl_success) {
      sim::SetStickyError(cudaErrorLaunchFailure, "oneDNN failed");
    }
    if (out != c) tercet::ConvertFloats(out, result.span(), result.type, c);
  });
  return CUBLAS_STATUS_SUCCESS;
}
