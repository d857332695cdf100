#include "kernels/cuda/launch.h"

namespace tercet::cuda {
namespace {

constexpr unsigned kThreads = 128;

// A block for each segment.
__global__ void __launch_bounds__(kThreads) CompareTensorsKernel(CompareTensors op) {
  __shared__ Findings partial[kThreads];
  const TensorSegment segment = op.segments[blockIdx.x];
  Findings findings = Findings::None();
  for (uint32_t i = threadIdx.x; i < segment.count; i += kThreads) findings.Add(segment, i);
  partial[threadIdx.x] = findings;
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x].Merge(partial[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) op.out[blockIdx.x] = partial[0];
}

}  // namespace

void Run(const CompareTensors& op, Context& context) {
  Launch(CompareTensorsKernel, "CompareTensors", op.count, kThreads, op, context);
}

}  // namespace tercet::cuda
