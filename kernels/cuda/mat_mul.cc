#include "kernels/cuda/ops.h"

namespace tercet::cuda {

// cuBLAS is column-major, so it sees each matrix transposed: out' = weights' * x'.
void Run(const MatMul& op, Context& context) {
  const float one = 1;
  const float zero = 0;
  context.Check(
      cublasSgemm(context.blas, CUBLAS_OP_N, CUBLAS_OP_N, op.columns, op.rows, op.inner, &one,
                  op.weights, op.columns, op.x, op.inner, &zero, op.out, op.columns),
      "cublasSgemm");
}

}  // namespace tercet::cuda
