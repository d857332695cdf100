// grpc.health.v1. gRPC's own service bounds neither its watchers nor what they decompress to.

#ifndef TERCET_SERVER_SERVICES_HEALTH_H_
#define TERCET_SERVER_SERVICES_HEALTH_H_

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "server/transport/service.h"

namespace tercet {

// Thread-safe. It needs no key, and outlives the server.
class Health {
 public:
  // Whether each service serves. "" stands for the server.
  explicit Health(std::map<std::string, bool> serving) : serving_(std::move(serving)) {}

  std::unique_ptr<grpc::Service> NewService(Backend& backend);

  // From now on nothing serves. Watchers are told, and their calls end.
  void Shutdown();

 private:
  class Watcher;

  // A HealthCheckResponse::ServingStatus. Uses up `request`.
  absl::StatusOr<int> Answer(grpc::ByteBuffer& request) const;

  const std::map<std::string, bool> serving_;
  std::atomic<bool> shut_down_ = false;
  std::recursive_mutex mutex_;  // gRPC may end a watcher's step inside the call that starts it.
  std::set<Watcher*> watchers_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_SERVICES_HEALTH_H_
