// Sends a benchmark's calls from one thread, and times them. It never retries a call.

#ifndef TERCET_CLIENT_LIB_BENCH_DRIVER_H_
#define TERCET_CLIENT_LIB_BENCH_DRIVER_H_

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/bench/load.h"
#include "client/lib/bench/traffic.h"

namespace tercet::bench {

struct Pace {
  double seconds = 0;  // How long calls are started for. At least one is.
  int concurrency = 1;
  double rate = 0;  // If set, calls start on a timetable, however many are open.
};

// Sends one call to warm up, and then the traffic. Refusals and missed deadlines are counted. Any
// other failure ends the run. The times in the result are sorted.
absl::StatusOr<Load> Measure(Client& client, const Traffic& traffic, const Pace& pace);

}  // namespace tercet::bench

#endif  // TERCET_CLIENT_LIB_BENCH_DRIVER_H_
