#include "kernels/cuda/launch.h"
#include "kernels/random_bits.h"

namespace tercet::cuda {
namespace {

constexpr int kThreads = 256;

// A thread for each block of the generator.
__global__ void __launch_bounds__(kThreads) FillRandomKernel(FillRandom op) {
  FillBlock(op, static_cast<int>(blockIdx.x * kThreads + threadIdx.x));
}

}  // namespace

void Run(const FillRandom& op, Context& context) {
  Launch(FillRandomKernel, "FillRandom", Blocks(RandomBlocks(op), kThreads), kThreads, op, context);
}

}  // namespace tercet::cuda
