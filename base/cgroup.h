// How many cores, and how much memory, the process may really use. `root` stands for "/" in tests.

#ifndef TERCET_BASE_CGROUP_H_
#define TERCET_BASE_CGROUP_H_

#include <cstdint>
#include <string>

namespace tercet {

// The cores in the affinity mask, or a cgroup's (v1 or v2) quota rounded up, if that is lower.
int UsableCores(const std::string& root = "");

// The machine's memory in bytes, or less if a cgroup has a lower limit.
uint64_t UsableMemory(const std::string& root = "");

}  // namespace tercet

#endif  // TERCET_BASE_CGROUP_H_
