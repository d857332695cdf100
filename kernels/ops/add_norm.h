// Normalisation, fused with the bias that comes before it.

#ifndef TERCET_KERNELS_OPS_ADD_NORM_H_
#define TERCET_KERNELS_OPS_ADD_NORM_H_

#include "kernels/dtype.h"

namespace tercet {

// With sum = state + bias, out = Norm(sum) * scale + shift. Unless `out` is `state` itself, `state`
// becomes the sum. The product before it has added the residual: see MatMul::accumulate.
struct AddNorm {
  void* state;        // [rows, width]
  const void* bias;   // [width]; null to add nothing
  const void* scale;  // [width]
  const void* shift;  // [width]
  int rows;
  int width;
  float epsilon;
  bool centred;  // True for LayerNorm, which subtracts the mean, and false for RMSNorm.
  void* out;     // [rows, width]; may be `state`
  DType type = DType::kFloat32;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_ADD_NORM_H_
