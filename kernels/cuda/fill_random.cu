#include "kernels/cuda/launch.h"
#include "kernels/random_bits.h"

namespace tercet::cuda {
namespace {

constexpr int kFillThreads = 256;

// A thread for each block of the generator.
__global__ void __launch_bounds__(kFillThreads) FillRandomKernel(FillRandom op) {
  FillBlock(op, static_cast<int>(blockIdx.x * kFillThreads + threadIdx.x));
}

}  // namespace

void Run(const FillRandom& op, Context& context) {
  Launch(FillRandomKernel, "FillRandom", Blocks(RandomBlocks(op), kFillThreads), kFillThreads, op,
         context);
}

}  // namespace tercet::cuda
