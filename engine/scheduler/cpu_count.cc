#include "engine/scheduler/cpu_count.h"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <thread>

#include "base/status.h"

namespace tercet {

int UsableCores(const std::string& root) {
  cpu_set_t mask;
  int64_t cores = sched_getaffinity(0, sizeof(mask), &mask) == 0
                      ? CPU_COUNT(&mask)
                      : std::thread::hardware_concurrency();
  const auto limit = [&](int64_t quota, int64_t period) {
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  };
  // Each line is ID:CONTROLLERS:PATH. Any ancestor of the path may hold the quota.
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (std::string path = line.substr(line.rfind(':') + 1);; path.resize(path.rfind('/'))) {
      int64_t quota = 0;
      int64_t period = 0;
      std::ifstream(Cat(root, "/sys/fs/cgroup", path, "/cpu.max")) >> quota >>
          period;  // "max" reads as 0.
      limit(quota, period);
      quota = 0;
      std::ifstream(Cat(root, "/sys/fs/cgroup/cpu", path, "/cpu.cfs_quota_us")) >> quota;
      std::ifstream(Cat(root, "/sys/fs/cgroup/cpu", path, "/cpu.cfs_period_us")) >> period;
      limit(quota, period);
      if (!path.starts_with('/')) break;
    }
  }
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

}  // namespace tercet
