// Layer normalisation, fused with the bias and residual that come before it.

#ifndef TERCET_KERNELS_OPS_ADD_NORM_H_
#define TERCET_KERNELS_OPS_ADD_NORM_H_

#include "kernels/dtype.h"

namespace tercet {

// state = LayerNorm(state + update + bias) * scale + shift
struct AddNorm {
  void* state;         // [rows, width]
  const void* update;  // [rows, width]; null, with `bias`, for a plain LayerNorm
  const void* bias;    // [width]
  const void* scale;   // [width]
  const void* shift;   // [width]
  int rows;
  int width;
  float epsilon;
  DType type = DType::kFloat32;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_ADD_NORM_H_
