#include "kernels/sim/counts.h"

#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>

namespace tercet::sim {
namespace {

std::mutex counts_mutex;
auto& counts = *new std::map<std::string, uint64_t>;

const char* CountsFile() { return std::getenv("TERCET_SIM_COUNTS_FILE"); }

}  // namespace

thread_local constinit const char* next_kernel = "";

void Count(const std::string& what, uint64_t amount) {
  if (CountsFile() == nullptr) return;
  const std::lock_guard lock(counts_mutex);
  counts[what] += amount;
}

void CountWait() {
  if (CountsFile() == nullptr) return;
  const std::lock_guard lock(counts_mutex);
  std::ofstream file(CountsFile(), std::ios::app);
  file << R"({"waits":1)";
  for (const auto& [what, amount] : counts) file << ",\"" << what << "\":" << amount;
  file << "}\n";
  counts.clear();
}

}  // namespace tercet::sim
