// grpc.health.v1. gRPC's own service bounds neither its watchers nor what they decompress to.

#ifndef TERCET_SERVER_SERVICES_HEALTH_H_
#define TERCET_SERVER_SERVICES_HEALTH_H_

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "server/transport/service.h"

namespace tercet {

// Thread-safe. It needs no key, and outlives the server.
class Health {
 public:
  // Whether each service serves. "" stands for the server.
  explicit Health(std::map<std::string, bool> serving) : serving_(std::move(serving)) {}

  static constexpr char kService[] = "grpc.health.v1.Health";
  std::vector<Method> Methods();

  // From now on everything serves, or nothing does. Watchers are told, and their calls end.
  void ServeAll();
  void Shutdown();

 private:
  Async<absl::Status> Check(Rpc& rpc) const;
  Async<absl::Status> Watch(Rpc& rpc);

  // A HealthCheckResponse::ServingStatus.
  int StatusOf(const std::string& service) const;
  void WakeWatchers();

  const std::map<std::string, bool> serving_;
  std::atomic<bool> all_serve_ = false;
  std::atomic<bool> shut_down_ = false;
  std::mutex mutex_;
  std::set<Rpc*> watchers_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_SERVICES_HEALTH_H_
