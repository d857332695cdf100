#include "kernels/sim/settings.h"

#include <cstdlib>
#include <fstream>
#include <string>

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

bool FaultIs(std::string_view fault) {
  const char* path = std::getenv("TERCET_SIM_FAULT_FILE");
  std::string word;
  return path != nullptr && std::ifstream(path) >> word && word == fault;
}

}  // namespace tercet::sim
