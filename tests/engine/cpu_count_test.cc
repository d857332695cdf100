#include "engine/scheduler/cpu_count.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

namespace tercet {
namespace {

int CoresWith(const std::map<std::string, std::string>& files) {
  const std::string root = testing::TempDir() + "tercet_cgroup_" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root + name).parent_path());
    std::ofstream(root + name) << text;
  }
  const int cores = UsableCores(root);
  std::filesystem::remove_all(root);
  return cores;
}

TEST(UsableCoresTest, FollowsTheQuotaOfAnAncestorInCgroupV2) {
  EXPECT_EQ(CoresWith({{"/proc/self/cgroup", "0::/pod/app\n"},
                       {"/sys/fs/cgroup/pod/app/cpu.max", "max 100000\n"},
                       {"/sys/fs/cgroup/pod/cpu.max", "50000 100000\n"}}),
            1);
}

TEST(UsableCoresTest, FollowsTheQuotaInCgroupV1) {
  EXPECT_EQ(CoresWith({{"/proc/self/cgroup", "3:cpu,cpuacct:/docker/1\n"},
                       {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n"},
                       {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
}

TEST(UsableCoresTest, FollowsTheAffinityMaskWithoutAQuota) {
  cpu_set_t mask;
  ASSERT_EQ(sched_getaffinity(0, sizeof(mask), &mask), 0);
  EXPECT_EQ(
      CoresWith({{"/proc/self/cgroup", "0::/\n"}, {"/sys/fs/cgroup/cpu.max", "max 100000\n"}}),
      CPU_COUNT(&mask));
}

}  // namespace
}  // namespace tercet
