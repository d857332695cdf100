// What a benchmark observed, and the figures that follow from it.

#ifndef TERCET_CLIENT_LIB_BENCH_LOAD_H_
#define TERCET_CLIENT_LIB_BENCH_LOAD_H_

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tercet/v1/status.pb.h"

namespace tercet::bench {

struct Load {
  struct Place {
    std::string device;
    v1::Implementation implementation;
    std::string precision;
    auto operator<=>(const Place&) const = default;
  };

  double seconds = 0;
  double offered_rate = 0;  // Calls started, over the time for starting them.
  int64_t items = 0;
  int64_t tokens = 0;
  std::vector<double> latencies;  // Seconds of each call that was answered.
  std::vector<double> refusals;   // Seconds of each call that was refused.
  int64_t late = 0;               // Calls that missed their deadlines.
  absl::Status last_failure;
  std::set<Place> places;
  // The server's status at the start and at the end.
  v1::GetStatusResponse before;
  v1::GetStatusResponse after;
};

// What the devices that ran the load did meanwhile.
struct Usage {
  std::map<std::string, double> op_seconds;
  double operations = 0;
  std::optional<double> joules = 0;  // Known only if each device has its own sensor.
  bool simulated = false;
};

Usage UsageOf(const Load& load);

struct Figure {
  const char* key;    // In JSON.
  const char* label;  // For people.
  double value;
};

// Throughput, latency and energy. `load` has at least one latency, and its times are sorted.
std::vector<Figure> Figures(const Load& load, const Usage& usage);

}  // namespace tercet::bench

#endif  // TERCET_CLIENT_LIB_BENCH_LOAD_H_
