// Adds a bias and applies an activation.

#ifndef TERCET_KERNELS_OPS_BIAS_ACTIVATION_H_
#define TERCET_KERNELS_OPS_BIAS_ACTIVATION_H_

#include <cstdint>

#include "kernels/dtype.h"

namespace tercet {

enum class Activation : uint8_t { kNone, kGelu, kGeluTanh, kRelu, kSilu, kTanh };

// With `gated`, the rows of `x` and the bias are twice as wide, and the activated
// first half is multiplied by the second.
struct BiasActivation {
  const void* x;     // [rows, width]
  const void* bias;  // [width]
  int rows;
  int width;
  Activation activation;
  void* out;  // [rows, width]; may be `x` unless gated
  DType type = DType::kFloat32;
  bool gated = false;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_BIAS_ACTIVATION_H_
