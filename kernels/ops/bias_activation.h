// Adds a bias and applies an activation, in place.

#ifndef TERCET_KERNELS_OPS_BIAS_ACTIVATION_H_
#define TERCET_KERNELS_OPS_BIAS_ACTIVATION_H_

#include <cstdint>

#include "kernels/dtype.h"

namespace tercet {

enum class Activation : uint8_t { kNone, kGelu, kGeluTanh, kRelu };

struct BiasActivation {
  void* x;           // [rows, width]
  const void* bias;  // [width]
  int rows;
  int width;
  Activation activation;
  DType type = DType::kFloat32;
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OPS_BIAS_ACTIVATION_H_
