// Layer normalisation, fused with the bias and residual that come before it.

#ifndef TERCET_KERNELS_OPS_ADD_NORM_H_
#define TERCET_KERNELS_OPS_ADD_NORM_H_

namespace tercet {

// state = LayerNorm(state + update + bias) * scale + shift
struct AddNorm {
  float* state;         // [rows, width]
  const float* update;  // [rows, width]; null, with `bias`, for a plain LayerNorm
  const float* bias;    // [width]
  const float* scale;   // [width]
  const float* shift;   // [width]
  int rows;
  int width;
  float epsilon;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_ADD_NORM_H_
