// Stands in for NVIDIA's libcuda.so.1 and libnvidia-ml.so.1. FAKE_CUINIT is what cuInit
// returns, and with FAKE_MIG set the GPU is partitioned.

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace {

constexpr int kNotSupported = 3;

bool Partitioned() { return std::getenv("FAKE_MIG") != nullptr; }

template <typename T>
int Give(T* out, T value) {
  *out = value;
  return 0;
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) {
  const char* result = std::getenv("FAKE_CUINIT");
  return result == nullptr ? 0 : static_cast<int>(std::strtol(result, nullptr, 10));
}
int cuDriverGetVersion(int* version) { return Give(version, 12040); }

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* bus, void** /*gpu*/) {
  return std::string_view(bus) == "0000:01:00.0" ? 0 : 6;
}
int nvmlDeviceGetUtilizationRates(void* /*gpu*/, unsigned* rates) {
  return Partitioned() ? kNotSupported : Give(rates, 75U);
}
int nvmlDeviceGetPowerUsage(void* /*gpu*/, unsigned* milliwatts) {
  return Give(milliwatts, 123'500U);
}
int nvmlDeviceGetEnforcedPowerLimit(void* /*gpu*/, unsigned* /*milliwatts*/) {
  return kNotSupported;
}
// Like an old driver, it has no function for the temperature.
int nvmlDeviceGetTotalEnergyConsumption(void* /*gpu*/, uint64_t* millijoules) {
  return Give(millijoules, uint64_t{5'000'000'000});
}
int nvmlDeviceGetMigMode(void* /*gpu*/, unsigned* mode, unsigned* /*pending*/) {
  return Partitioned() ? Give(mode, 1U) : kNotSupported;
}

}  // extern "C"
