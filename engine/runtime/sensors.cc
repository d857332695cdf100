#include "engine/runtime/sensors.h"

#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <utility>

namespace tercet {
namespace {

// Calls a function of NVML, whose header most toolkits lack. 0 is success.
template <typename... Arguments>
bool CallNvml(void* nvml, const char* name, Arguments... arguments) {
  void* function = nvml == nullptr ? nullptr : dlsym(nvml, name);
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

template <typename T>
std::optional<T> ReadValue(const std::string& path) {
  T value;
  return std::ifstream(path) >> value ? std::optional(value) : std::nullopt;
}

}  // namespace

Sensors::Sensors(const std::string& root, std::string nvml) : nvml_name_(std::move(nvml)) {
  std::error_code error;
  for (const auto& entry :
       std::filesystem::directory_iterator(root + "/sys/class/powercap", error)) {
    const std::string folder = entry.path();
    // Other zones are parts of a package, or the same package seen another way.
    const bool package =
        entry.path().filename().native().starts_with("intel-rapl:") &&
        ReadValue<std::string>(folder + "/name").value_or("").starts_with("package");
    const std::optional<uint64_t> now =
        package ? ReadValue<uint64_t>(folder + "/energy_uj") : std::nullopt;
    if (now) packages_.push_back({folder, *now});
  }
}

Readings Sensors::Read(const DeviceInfo& device) {
  const std::lock_guard lock(mutex_);
  if (!device.is_gpu()) return ReadCpu();
  return device.simulated || device.bus_id.empty() ? Readings() : ReadGpu(device.bus_id);
}

// The counters wrap every few minutes at full load, so they must be read more often than that.
Readings Sensors::ReadCpu() {
  if (packages_.empty()) return {};
  for (Package& package : packages_) {
    const std::optional<uint64_t> now = ReadValue<uint64_t>(package.folder + "/energy_uj");
    const std::optional<uint64_t> range =
        ReadValue<uint64_t>(package.folder + "/max_energy_range_uj");
    if (!now || !range) return {};
    microjoules_ += (*now >= package.last ? *now : *now + *range) - package.last;
    package.last = *now;
  }
  return {.joules = static_cast<double>(microjoules_) / 1e6};
}

Readings Sensors::ReadGpu(const std::string& bus_id) {
  if (!nvml_) {
    void* library = dlopen(nvml_name_.c_str(), RTLD_LAZY | RTLD_LOCAL);
    nvml_ = CallNvml(library, "nvmlInit_v2") ? library : nullptr;
  }
  void* const nvml = *nvml_;
  Readings readings;
  // By address, since NVML numbers devices differently from CUDA.
  void* gpu = nullptr;
  if (!CallNvml(nvml, "nvmlDeviceGetHandleByPciBusId_v2", bus_id.c_str(), &gpu)) return readings;
  unsigned values[2] = {};
  if (CallNvml(nvml, "nvmlDeviceGetUtilizationRates", gpu, &values[0]))
    readings.utilization = values[0] / 100.0;
  if (CallNvml(nvml, "nvmlDeviceGetPowerUsage", gpu, &values[0])) readings.watts = values[0] / 1e3;
  if (CallNvml(nvml, "nvmlDeviceGetEnforcedPowerLimit", gpu, &values[0]))
    readings.watt_limit = values[0] / 1e3;
  if (CallNvml(nvml, "nvmlDeviceGetTemperature", gpu, /*the die*/ 0, &values[0]))
    readings.celsius = values[0];
  if (uint64_t millijoules = 0;
      CallNvml(nvml, "nvmlDeviceGetTotalEnergyConsumption", gpu, &millijoules)) {
    readings.joules = static_cast<double>(millijoules) / 1e3;
  }
  readings.partitioned =
      CallNvml(nvml, "nvmlDeviceGetMigMode", gpu, &values[0], &values[1]) && values[0] == 1;
  return readings;
}

}  // namespace tercet
