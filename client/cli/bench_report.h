// The figures of `tercet bench`.

#ifndef TERCET_CLIENT_CLI_BENCH_REPORT_H_
#define TERCET_CLIENT_CLI_BENCH_REPORT_H_

#include <compare>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tercet/v1/status.pb.h"

namespace tercet::cli {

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
  std::vector<double> latencies;  // Of each call that was answered.
  std::vector<double> refusals;   // Of each call that was refused.
  int64_t late = 0;               // Calls that missed their deadlines.
  absl::Status last_failure;
  std::set<Place> places;
  v1::GetStatusResponse before;
  v1::GetStatusResponse after;
};

// At least one call was answered.
void PrintReport(const std::string& job, Load load, bool json);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_BENCH_REPORT_H_
