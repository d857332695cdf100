// How many cores the process may really use.

#ifndef TERCET_ENGINE_SCHEDULER_CPU_COUNT_H_
#define TERCET_ENGINE_SCHEDULER_CPU_COUNT_H_

#include <string>

namespace tercet {

// The affinity mask's cores, or fewer if a cgroup (v1 or v2) has a lower quota, rounded up.
// `root` stands for "/" in tests.
int UsableCores(const std::string& root = "");

}  // namespace tercet

#endif  // TERCET_ENGINE_SCHEDULER_CPU_COUNT_H_
