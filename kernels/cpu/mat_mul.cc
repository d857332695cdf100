#include <dnnl.h>
#include <omp.h>

#include "base/status.h"
#include "kernels/cpu/ops.h"

namespace tercet::cpu {

void Multiply(int rows, int inner, int columns, const float* x, int x_stride, const float* y,
              int y_stride, float* out, int out_stride, Context& context) {
  // The pool gives each core a batch of its own. The setting is per thread.
  omp_set_num_threads(1);
  const dnnl_status_t status =
      dnnl_sgemm('N', 'N', rows, columns, inner, 1, x, x_stride, y, y_stride, 0, out, out_stride);
  if (status != dnnl_success) {
    context.status.Update(absl::InternalError(Cat("oneDNN's sgemm failed with status ", status)));
  }
}

void Run(const MatMul& op, Context& context) {
  Multiply(op.rows, op.inner, op.columns, AsFloats(op.x), op.inner, AsFloats(op.weights),
           op.columns, AsFloats(op.out), op.columns, context);
}

}  // namespace tercet::cpu
