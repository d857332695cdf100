#include "kernels/sim/settings.h"

#include <cstdlib>
#include <fstream>
#include <string>

#include "kernels/sim/stream.h"

namespace tercet::sim {
namespace {

size_t Number(const char* name, size_t otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::strtoull(value, nullptr, 10);
}

}  // namespace

thread_local constinit bool mma_is_broken = false;

int DeviceCount() { return static_cast<int>(Number("TERCET_SIM_DEVICES", 1)); }
size_t DeviceMemoryBytes() { return Number("TERCET_SIM_MEMORY_MIB", 4096) << 20; }
int Capability() { return static_cast<int>(Number("TERCET_SIM_CAPABILITY", 90)); }

ThreadOrder Order() {
  const char* value = std::getenv("TERCET_SIM_ORDER");
  const std::string_view order = value == nullptr ? "" : value;
  if (order == "reverse") return ThreadOrder::kReverse;
  return order == "shuffle" ? ThreadOrder::kShuffle : ThreadOrder::kForward;
}

bool Tf32IsForced() { return Number("NVIDIA_TF32_OVERRIDE", 0) == 1; }

bool FaultIs(std::string_view fault, std::string_view kernel) {
  const char* path = std::getenv("TERCET_SIM_FAULT_FILE");
  if (path == nullptr) return false;
  std::string word;
  std::string only;
  std::ifstream(path) >> word >> only;
  return word == fault &&
         (only.empty() || only == kernel || only == std::to_string(CurrentDevice()));
}

}  // namespace tercet::sim
