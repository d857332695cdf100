#include "kernels/cpu/ops.h"
#include "kernels/python/batch_steps.h"

namespace tercet::cpu {

// Only tests and fuzzers run this. The server's CPU workers parse each file in one pass, which is
// faster.
void Run(const ParseFiles& op, Context& /*context*/) {
  python::ForEachStep([&]<python::Step kStep>() {
    for (uint32_t i = 0; i < python::ThreadsOf<kStep>(op); ++i) python::RunThread<kStep>(op, i);
  });
}

}  // namespace tercet::cpu
