#include "base/cgroup.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

namespace tercet {
namespace {

using Files = std::map<std::string, std::string>;

auto ReadWith(const Files& files, const auto& read) {
  const std::string root = testing::TempDir() + "tercet_cgroup_" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root + name).parent_path());
    std::ofstream(root + name) << text;
  }
  const auto value = read(root);
  std::filesystem::remove_all(root);
  return value;
}
int CoresWith(const Files& files) { return ReadWith(files, UsableCores); }
uint64_t MemoryWith(const Files& files) { return ReadWith(files, UsableMemory); }

TEST(UsableMemoryTest, FollowsTheLowestLimitOfEitherVersion) {
  EXPECT_EQ(MemoryWith({{"/proc/self/cgroup", "0::/pod/app\n"},
                        {"/sys/fs/cgroup/pod/app/memory.max", "max\n"},
                        {"/sys/fs/cgroup/pod/memory.max", "268435456\n"}}),
            268435456);
  EXPECT_EQ(MemoryWith({{"/proc/self/cgroup", "4:memory:/a:b\n"},
                        {"/sys/fs/cgroup/memory/a:b/memory.limit_in_bytes", "1048576\n"},
                        {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}}),
            1048576);
  EXPECT_EQ(MemoryWith({}), sysconf(_SC_PHYS_PAGES) * getpagesize());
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
