// A matrix product. All matrices are dense and row-major.

#ifndef TERCET_KERNELS_OPS_MAT_MUL_H_
#define TERCET_KERNELS_OPS_MAT_MUL_H_

#include "kernels/dtype.h"

namespace tercet {

struct MatMul {
  const void* x;        // [rows, inner]
  const void* weights;  // [inner, columns]
  int rows;
  int inner;
  int columns;
  void* out;  // [rows, columns]; overlaps neither input
  DType type = DType::kFloat32;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_MAT_MUL_H_
