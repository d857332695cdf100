// A matrix product.

#ifndef TERCET_KERNELS_OPS_MAT_MUL_H_
#define TERCET_KERNELS_OPS_MAT_MUL_H_

#include "kernels/dtype.h"

namespace tercet {

// All matrices are dense and row-major, except the weights on a device whose WeightLayout is
// kPanels.
struct MatMul {
  const void* x;        // [rows, inner]
  const void* weights;  // [inner, columns]
  int rows;
  int inner;
  int columns;
  void* out;  // [rows, columns]; overlaps neither input
  DType type = DType::kFloat32;
  // kPanels only: the type of the weights. It may be int8 or bfloat16, and x is then rounded to it
  // too.
  DType matrix_type = DType::kFloat32;
  bool transposed = false;  // kDense only: the weights are [columns, inner].
  bool accumulate = false;  // Add the product to what `out` holds.
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_MAT_MUL_H_
