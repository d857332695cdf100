#include "base/cgroup.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <thread>

#include "base/status.h"

namespace tercet {
namespace {

// The process's groups and their ancestors, any of which may hold a limit.
std::set<std::string> Groups(const std::string& root) {
  std::set<std::string> paths;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {  // ID:CONTROLLERS:PATH
    const size_t colon = line.find(':', line.find(':') + 1);
    for (std::string path = line.substr(colon + 1);; path.resize(path.rfind('/'))) {
      paths.insert(path);
      if (!path.starts_with('/')) break;
    }
  }
  return paths;
}

}  // namespace

int UsableCores(const std::string& root) {
  cpu_set_t mask;
  int64_t cores = sched_getaffinity(0, sizeof(mask), &mask) == 0
                      ? CPU_COUNT(&mask)
                      : std::thread::hardware_concurrency();
  const auto limit = [&](int64_t quota, int64_t period) {
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  };
  for (const std::string& path : Groups(root)) {
    int64_t quota = 0;  // "max" reads as 0.
    int64_t period = 0;
    std::ifstream(Cat(root, "/sys/fs/cgroup", path, "/cpu.max")) >> quota >> period;
    limit(quota, period);
    quota = 0;
    std::ifstream(Cat(root, "/sys/fs/cgroup/cpu", path, "/cpu.cfs_quota_us")) >> quota;
    std::ifstream(Cat(root, "/sys/fs/cgroup/cpu", path, "/cpu.cfs_period_us")) >> period;
    limit(quota, period);
  }
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

uint64_t UsableMemory(const std::string& root) {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  for (const std::string& path : Groups(root)) {
    for (const std::string& file :
         {Cat(path, "/memory.max"), Cat("/memory", path, "/memory.limit_in_bytes")}) {
      uint64_t limit = 0;  // "max" reads as 0.
      std::ifstream(Cat(root, "/sys/fs/cgroup", file)) >> limit;
      if (limit > 0) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

}  // namespace tercet
