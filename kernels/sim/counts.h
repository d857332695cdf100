// Counts what would cost time on a GPU. At each host wait, the counts since the last one are added
// as a line of JSON to the file that TERCET_SIM_COUNTS_FILE names. Each is named at
// its call of Count, and tests/e2e/test_gpu_budgets.py holds each job to its counts.

#ifndef TERCET_KERNELS_SIM_COUNTS_H_
#define TERCET_KERNELS_SIM_COUNTS_H_

#include <cstdint>
#include <string>

namespace tercet::sim {

// The name of the kernel that this thread launches next.
extern thread_local constinit const char* next_kernel;

void Count(const std::string& what, uint64_t amount = 1);
void CountWait();

}  // namespace tercet::sim

#endif  // TERCET_KERNELS_SIM_COUNTS_H_
