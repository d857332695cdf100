#include "kernels/cuda/launch.h"
#include "kernels/python/batch_steps.h"

namespace tercet::cuda {
namespace {

using python::Step;

constexpr int kThreads = 64;

// Each thread's stack holds the linker's arrays, the nested grammar rules, and whatever those call
// after their last depth check.
constexpr size_t kStackBytes = 4096 + python::kRuleStackBytes + 1024;

// Threads that walk a whole file or statement would only hold each other up in a warp, so each has
// a block.
TERCET_HD constexpr int ThreadsPerBlock(Step step) {
  return python::IsPerFile(step) || step == Step::kLink ? 1 : kThreads;
}

template <Step kStep>
__global__ void __launch_bounds__(kThreads) ParseKernel(ParseFiles op) {
  const uint32_t index = blockIdx.x * ThreadsPerBlock(kStep) + threadIdx.x;
  if (index < python::ThreadsOf<kStep>(op)) python::RunThread<kStep>(op, index);
}

}  // namespace

void Run(const ParseFiles& op, Context& context) {
  // The driver cannot size the stack of recursive code. Raising the limit waits for the
  // whole device, which happens in the start-up check, and again after ReleaseParserStacks.
  size_t stack = 0;
  context.Check(cudaDeviceGetLimit(&stack, cudaLimitStackSize), "cudaDeviceGetLimit");
  if (stack < kStackBytes)
    context.Check(cudaDeviceSetLimit(cudaLimitStackSize, kStackBytes), "cudaDeviceSetLimit");
  python::ForEachStep([&]<Step kStep>() {
    if (!context.status.ok()) return;
    const auto threads = static_cast<int>(python::ThreadsOf<kStep>(op));
    Launch(ParseKernel<kStep>, "ParseFiles", Blocks(threads, ThreadsPerBlock(kStep)),
           ThreadsPerBlock(kStep), op, context);
  });
}

}  // namespace tercet::cuda
