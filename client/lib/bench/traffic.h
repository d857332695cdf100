// The requests that a benchmark sends. They are serialized once, so that sending costs little.

#ifndef TERCET_CLIENT_LIB_BENCH_TRAFFIC_H_
#define TERCET_CLIENT_LIB_BENCH_TRAFFIC_H_

#include <grpcpp/support/byte_buffer.h>

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/lib/bench/load.h"

namespace tercet::bench {

struct Traffic {
  std::string path;                        // Of the gRPC method.
  std::vector<grpc::ByteBuffer> requests;  // Sent in turn, again and again.
  // Adds a reply's items to the load.
  std::function<absl::Status(grpc::ByteBuffer&, Load&)> count;
};

struct Workload {
  std::string job = "embed";  // Or parse, verify, or empty for a health check.
  std::string input;          // JSON Lines of {text}. If it is empty, the texts are made up.
  int batch = 32;             // Items in a call.
  std::string model;
};

absl::StatusOr<Traffic> TrafficOf(const Workload& workload);

}  // namespace tercet::bench

#endif  // TERCET_CLIENT_LIB_BENCH_TRAFFIC_H_
