// Adds a bias and applies an activation, in place.

#ifndef TERCET_KERNELS_OPS_BIAS_ACTIVATION_H_
#define TERCET_KERNELS_OPS_BIAS_ACTIVATION_H_

#include <cstdint>

namespace tercet {

enum class Activation : uint8_t { kNone, kGelu, kGeluTanh, kRelu };

struct BiasActivation {
  float* x;           // [rows, width]
  const float* bias;  // [width]
  int rows;
  int width;
  Activation activation;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_BIAS_ACTIVATION_H_
