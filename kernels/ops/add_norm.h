// Normalisation, fused with the bias and residual that come before it.

#ifndef TERCET_KERNELS_OPS_ADD_NORM_H_
#define TERCET_KERNELS_OPS_ADD_NORM_H_

#include "kernels/dtype.h"

namespace tercet {

// With sum = state + update + bias, out = Norm(sum) * scale + shift. Unless `out` is
// `state` itself, `state` becomes the sum.
struct AddNorm {
  void* state;         // [rows, width]
  const void* update;  // [rows, width]; null, with `bias`, to add nothing
  const void* bias;    // [width]
  const void* scale;   // [width]
  const void* shift;   // [width]
  int rows;
  int width;
  float epsilon;
  bool centred;  // True for LayerNorm, which subtracts the mean, and false for RMSNorm.
  void* out;     // [rows, width]; may be `state` or `update`
  DType type = DType::kFloat32;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_ADD_NORM_H_
