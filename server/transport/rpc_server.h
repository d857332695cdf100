// The gRPC server, with health and reflection.

#ifndef TERCET_SERVER_TRANSPORT_RPC_SERVER_H_
#define TERCET_SERVER_TRANSPORT_RPC_SERVER_H_

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "server/backend.h"
#include "server/flags.h"

namespace grpc {
class Server;
class ServerCredentials;
class Service;
}  // namespace grpc

namespace tercet {

class Health;

class RpcServer {
 public:
  // `engine`, `metrics` and `access` outlive the server.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const Flags& flags, Engine& engine,
                                                          Metrics& metrics, const Access& access);
  ~RpcServer();

  // With the real port, if 0 was asked for.
  const std::string& address() const { return address_; }

  Backend& backend() { return backend_; }

  // Refuses new calls, waits for open ones until the deadline, and stops. With
  // `finish_work` it waits on while the engine is busy. Returns how many it cancelled.
  int Drain(Clock::time_point deadline, bool finish_work);

 private:
  RpcServer(const Flags& flags, Engine& engine, Metrics& metrics, const Access& access);

  void CancelStalledCalls();

  Backend backend_;
  std::unique_ptr<Health> health_;
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  std::vector<std::unique_ptr<grpc::Service>> services_;
  std::unique_ptr<grpc::Server> server_;
  std::string address_;
  std::jthread sweeper_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_RPC_SERVER_H_
