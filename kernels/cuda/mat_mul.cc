#include "kernels/cuda/ops.h"

namespace tercet::cuda {

// cuBLAS is column-major, so it sees each matrix transposed: out' = weights' * x'.
void Run(const MatMul& op, Context& context) {
  cudaDataType type = CUDA_R_32F;
  if (op.type == DType::kFloat16) type = CUDA_R_16F;
  if (op.type == DType::kBFloat16) type = CUDA_R_16BF;
  const float one = 1;
  const float zero = 0;
  context.Check(cublasGemmEx(context.blas, op.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N,
                             op.columns, op.rows, op.inner, &one, op.weights, type,
                             op.transposed ? op.inner : op.columns, op.x, type, op.inner, &zero,
                             op.out, type, op.columns, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                "cublasGemmEx");
}

}  // namespace tercet::cuda
