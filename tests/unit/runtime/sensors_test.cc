#include "engine/runtime/sensors.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "base/file.h"

namespace tercet {
namespace {

Readings ReadFake(const DeviceInfo& device) {
  return Sensors("", ProgramFolder() + "/../tests/fake/libcuda.so.1").Read(device);
}

TEST(SensorsTest, AGpuHasOnlyTheFiguresThatNvmlGives) {
  const Readings readings = ReadFake({.bus_id = "0000:01:00.0"});
  EXPECT_EQ(readings.utilization, 0.75);
  EXPECT_EQ(readings.watts, 123.5);
  EXPECT_EQ(readings.joules, 5e6);
  EXPECT_FALSE(readings.watt_limit || readings.celsius || readings.partitioned);
}

TEST(SensorsTest, APartitionedGpuSaysSo) {
  setenv("FAKE_MIG", "1", 1);
  const Readings readings = ReadFake({.bus_id = "0000:01:00.0"});
  unsetenv("FAKE_MIG");
  EXPECT_TRUE(readings.partitioned && readings.watts && !readings.utilization);
}

TEST(SensorsTest, NoFigureWithoutASensor) {
  EXPECT_FALSE(ReadFake({.bus_id = "0000:02:00.0"}).watts);
  EXPECT_FALSE(ReadFake({.simulated = true, .bus_id = "0000:01:00.0"}).watts);
  EXPECT_FALSE(Sensors("", "no-such-library.so").Read({.bus_id = "0000:01:00.0"}).watts);
  EXPECT_FALSE(Sensors("/no-such-root").Read({.kind = DeviceKind::kCpu}).joules);
}

TEST(SensorsTest, RaplCountsEachPackageOnceAndSurvivesAWrap) {
  const std::string root = testing::TempDir() + "tercet_rapl_" + std::to_string(getpid());
  const auto set = [&](int microjoules) {
    for (const auto& [zone, name] : {std::pair("intel-rapl:0", "package-0"),
                                     {"intel-rapl:0:0", "core"},
                                     {"intel-rapl-mmio:0", "package-0"}}) {
      const std::string folder = root + "/sys/class/powercap/" + zone;
      std::filesystem::create_directories(folder);
      std::ofstream(folder + "/name") << name;
      std::ofstream(folder + "/max_energy_range_uj") << 10'000'000;
      std::ofstream(folder + "/energy_uj") << microjoules;
    }
  };
  set(9'000'000);
  Sensors sensors(root);
  set(2'000'000);
  EXPECT_EQ(sensors.Read({.kind = DeviceKind::kCpu}).joules, 3);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace tercet
