// Readings of power, energy, temperature and load, from NVML for GPUs and from RAPL for the CPU.

#ifndef TERCET_ENGINE_RUNTIME_SENSORS_H_
#define TERCET_ENGINE_RUNTIME_SENSORS_H_

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kernels/device.h"

namespace tercet {

// A figure with no sensor behind it is absent.
struct Readings {
  std::optional<double> utilization;  // From 0 to 1.
  std::optional<double> watts;
  std::optional<double> watt_limit;
  std::optional<double> celsius;
  std::optional<double> joules;  // Since some fixed time.
  bool partitioned = false;      // The GPU is split by MIG, and the figures are of all its parts.
};

// Thread-safe.
class Sensors {
 public:
  // `root` stands for "/" in tests. NVML is loaded only once a real GPU is read.
  explicit Sensors(const std::string& root = "", std::string nvml = "libnvidia-ml.so.1");

  Readings Read(const DeviceInfo& device);

 private:
  struct Package {
    std::string folder;
    uint64_t last = 0;
  };

  Readings ReadGpu(const std::string& bus_id);
  Readings ReadCpu();

  std::mutex mutex_;
  const std::string nvml_name_;
  std::optional<void*> nvml_;  // Null if it could not be loaded.
  std::vector<Package> packages_;
  uint64_t microjoules_ = 0;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_SENSORS_H_
