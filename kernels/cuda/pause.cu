// A stream's priority only chooses among blocks that have not started, and cuBLAS's blocks hold the
// whole GPU until their product ends. A query of 200 kernels would wait for that 200 times, so bulk
// streams step aside.

#include "kernels/cuda/launch.h"

namespace tercet::cuda {
namespace {

// A read crosses the bus, which takes a microsecond or two. The limit keeps bulk work moving under
// a flood of queries.
constexpr int kMaxPolls = 1000;

__global__ void PauseKernel(const int* count) {
  for (int i = 0; i < kMaxPolls && LoadFromHost(count) != 0;) ++i;
}

}  // namespace

void PauseWhile(const int* count, Context& context) {
  Launch(PauseKernel, "Pause", 1, 1, count, context);
}

}  // namespace tercet::cuda
