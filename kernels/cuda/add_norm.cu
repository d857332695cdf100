#include "kernels/cuda/launch.h"

namespace tercet::cuda {
namespace {

// A lane reads back only what it wrote itself, so the passes need no barrier.
__global__ void AddNormKernel(AddNorm op) {
  if (WarpRow() >= op.rows) return;
  const size_t start = static_cast<size_t>(WarpRow()) * op.width;
  float* row = op.state + start;
  float sum = 0;
  for (int i = Lane(); i < op.width; i += kWarpSize) {
    if (op.update != nullptr) row[i] += op.update[start + i] + op.bias[i];
    sum += row[i];
  }
  const float mean = WarpSum(sum) / static_cast<float>(op.width);
  float squares = 0;
  for (int i = Lane(); i < op.width; i += kWarpSize) squares += (row[i] - mean) * (row[i] - mean);
  const float factor = 1 / sqrtf(WarpSum(squares) / static_cast<float>(op.width) + op.epsilon);
  for (int i = Lane(); i < op.width; i += kWarpSize)
    row[i] = (row[i] - mean) * factor * op.scale[i] + op.shift[i];
}

}  // namespace

void Run(const AddNorm& op, Context& context) {
  LaunchRows(AddNormKernel, "AddNorm", op.rows, op, context);
}

}  // namespace tercet::cuda
