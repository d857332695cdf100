// The gRPC server, with health and reflection.

#ifndef TERCET_SERVER_RPC_RPC_SERVER_H_
#define TERCET_SERVER_RPC_RPC_SERVER_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/flags.h"
#include "server/rpc/backend.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace tercet {

class RpcServer {
 public:
  // `engine` and `metrics` outlive the server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const Flags& flags, Engine& engine,
                                                          Metrics& metrics);
  ~RpcServer();

  // With the real port, if 0 was asked for.
  const std::string& address() const { return address_; }

  Backend& backend() { return backend_; }

  // Refuses new calls, waits for open ones until the deadline, and stops. With
  // `finish_work` it waits on while the engine is busy. Returns how many it cancelled.
  int Drain(Clock::time_point deadline, bool finish_work);

 private:
  RpcServer(const Flags& flags, Engine& engine, Metrics& metrics);

  Backend backend_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_RPC_SERVER_H_
