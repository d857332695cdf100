// A matrix product.

#ifndef TERCET_KERNELS_OPS_MAT_MUL_H_
#define TERCET_KERNELS_OPS_MAT_MUL_H_

#include "kernels/dtype.h"

namespace tercet {

// All matrices are dense and row-major, except that the CPU takes its weights as
// kernels/cpu/panels.h packs them.
struct MatMul {
  const void* x;        // [rows, inner]
  const void* weights;  // [inner, columns]
  int rows;
  int inner;
  int columns;
  void* out;  // [rows, columns]; overlaps neither input
  DType type = DType::kFloat32;
  bool int8 = false;  // Only on the CPU: the weights are, and each row of x is rounded to match.
  bool transposed = false;  // Only on a GPU: the weights are [columns, inner].
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_MAT_MUL_H_
