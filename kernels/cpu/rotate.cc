#include <cmath>
#include <cstddef>

#include "kernels/cpu/ops.h"

namespace tercet::cpu {
namespace {

void Normalize(float* head, const float* scales, size_t size, float epsilon) {
  float squares = 0;
  for (size_t i = 0; i < size; ++i) squares += head[i] * head[i];
  const float factor = 1 / std::sqrt(squares / static_cast<float>(size) + epsilon);
  for (size_t i = 0; i < size; ++i) head[i] *= factor * scales[i];
}

void RotateHead(float* __restrict low, float* __restrict high, const float* rotations,
                size_t half) {
  for (size_t i = 0; i < half; ++i) {
    const float turned = low[i] * rotations[i] - high[i] * rotations[half + i];
    high[i] = high[i] * rotations[i] + low[i] * rotations[half + i];
    low[i] = turned;
  }
}

}  // namespace

// Rotation is a small part of a layer's time, so the compiler's auto-vectorisation is enough.
void Run(const Rotate& op, Context& context) {
  const size_t size = op.head_size;
  ForEachRow(context, op.tokens, [&](size_t token) {
    float* head = AsFloats(op.qkv) + token * (op.heads + 2 * op.key_heads) * size;
    for (int h = 0; h < op.heads + op.key_heads; ++h, head += size) {
      if (op.scales != nullptr)
        Normalize(head, AsFloats(op.scales) + (h < op.heads ? 0 : size), size, op.epsilon);
      RotateHead(head, head + size / 2, AsFloats(op.rotations) + op.positions[token] * size,
                 size / 2);
    }
  });
}

}  // namespace tercet::cpu
