// Sends the unary calls of `tercet bench` from one thread, and repeats none.

#ifndef TERCET_CLIENT_CLI_BENCH_DRIVER_H_
#define TERCET_CLIENT_CLI_BENCH_DRIVER_H_

#include <grpcpp/support/byte_buffer.h>

#include <functional>
#include <string>
#include <vector>

#include "client/cli/bench_report.h"
#include "client/cpp/client.h"

namespace tercet::cli {

struct Traffic {
  std::string path;                        // Of the method.
  std::vector<grpc::ByteBuffer> requests;  // They take turns.
  // Adds a reply's items to the load.
  std::function<absl::Status(grpc::ByteBuffer&, Load&)> count;
};

struct Pace {
  double seconds = 0;  // For which calls start. The first starts in any case.
  int concurrency = 1;
  double rate = 0;  // If set, calls start on a timetable, however many are open.
};

// Refusals and missed deadlines are counted. Any other failure ends the run.
absl::StatusOr<Load> Drive(const Client& client, const Traffic& traffic, const Pace& pace);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_BENCH_DRIVER_H_
