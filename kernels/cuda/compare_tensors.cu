#include "kernels/cuda/launch.h"

namespace tercet::cuda {
namespace {

constexpr unsigned kCompareThreads = 128;

// A block for each segment.
__global__ void __launch_bounds__(kCompareThreads) CompareTensorsKernel(CompareTensors op) {
  __shared__ Findings partial[kCompareThreads];
  const TensorSegment segment = op.segments[blockIdx.x];
  Findings findings = Findings::None();
  for (uint32_t i = threadIdx.x; i < segment.count; i += kCompareThreads) findings.Add(segment, i);
  partial[threadIdx.x] = findings;
  for (unsigned half = kCompareThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x].Merge(partial[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) op.out[blockIdx.x] = partial[0];
}

}  // namespace

void Run(const CompareTensors& op, Context& context) {
  Launch(CompareTensorsKernel, "CompareTensors", op.count, kCompareThreads, op, context);
}

}  // namespace tercet::cuda
