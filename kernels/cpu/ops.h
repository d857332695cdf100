// The CPU's implementation of each op.

#ifndef TERCET_KERNELS_CPU_OPS_H_
#define TERCET_KERNELS_CPU_OPS_H_

#include <vector>

#include "absl/status/status.h"
#include "kernels/device.h"

namespace tercet::cpu {

// One stream's state.
struct Context {
  std::vector<float> scratch;
  absl::Status status;
};

// The CPU computes only in float32.
inline const float* AsFloats(const void* data) { return static_cast<const float*>(data); }
inline float* AsFloats(void* data) { return static_cast<float*>(data); }

void Run(const GatherTokens& op, Context& context);
void Run(const MatMul& op, Context& context);
void Run(const BiasActivation& op, Context& context);
void Run(const AddNorm& op, Context& context);
void Run(const Attention& op, Context& context);
void Run(const Pool& op, Context& context);
void Run(const CompareTensors& op, Context& context);
void Run(const ParseFiles& op, Context& context);

// out[rows, columns] = x[rows, inner] * y[inner, columns], each with its own row stride.
void Multiply(int rows, int inner, int columns, const float* x, int x_stride, const float* y,
              int y_stride, float* out, int out_stride, Context& context);

}  // namespace tercet::cpu

#endif  // TERCET_KERNELS_CPU_OPS_H_
