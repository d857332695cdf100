// A matrix product. All matrices are dense and row-major.

#ifndef TERCET_KERNELS_OPS_MAT_MUL_H_
#define TERCET_KERNELS_OPS_MAT_MUL_H_

namespace tercet {

struct MatMul {
  const float* x;        // [rows, inner]
  const float* weights;  // [inner, columns]
  int rows;
  int inner;
  int columns;
  float* out;  // [rows, columns]; overlaps neither input
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_MAT_MUL_H_
