#include "kernels/cuda/ops.h"

namespace tercet::cuda {
namespace {

cudaDataType BlasType(DType type) {
  if (type == DType::kFloat32) return CUDA_R_32F;
  return type == DType::kFloat16 ? CUDA_R_16F : CUDA_R_16BF;
}

}  // namespace

// cuBLAS is column-major, so it sees each matrix transposed: out' = weights' * x'.
void Multiply(const MatMul& op, DType out_type, int stride, Context& context) {
  const cudaDataType type = BlasType(op.type);
  // Otherwise NVIDIA_TF32_OVERRIDE=1 would round float32 inputs to 11 bits.
  const cublasComputeType_t compute =
      op.type == DType::kFloat32 ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
  const float one = 1;
  const float kept = op.accumulate ? 1 : 0;
  context.Check(cublasGemmEx(context.blas, op.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N,
                             op.columns, op.rows, op.inner, &one, op.weights, type,
                             op.transposed ? op.inner : op.columns, op.x, type, op.inner, &kept,
                             op.out, BlasType(out_type), stride, compute, CUBLAS_GEMM_DEFAULT),
                "cublasGemmEx");
}

void Run(const MatMul& op, Context& context) { Multiply(op, op.type, op.columns, context); }

}  // namespace tercet::cuda
