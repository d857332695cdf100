// The HTTP routes for operators: /metrics, /healthz, /readyz and /status.

#ifndef TERCET_SERVER_HTTP_ADMIN_SERVER_H_
#define TERCET_SERVER_HTTP_ADMIN_SERVER_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "absl/status/statusor.h"

namespace httplib {
class Server;
}

namespace tercet {

class AdminServer {
 public:
  // Called on the server's own threads.
  struct Routes {
    std::function<std::string()> metrics;
    std::function<std::optional<std::string>()> status;  // Nothing while starting.
    std::function<std::string()> why_not_ready;          // Empty when ready.
  };

  // `address` is HOST:PORT.
  static absl::StatusOr<std::unique_ptr<AdminServer>> Start(const std::string& address,
                                                            const Routes& routes);
  ~AdminServer();

  // With the real port, if 0 was asked for.
  const std::string& address() const { return address_; }

 private:
  AdminServer();

  std::unique_ptr<httplib::Server> server_;
  std::string address_;
  std::thread thread_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_HTTP_ADMIN_SERVER_H_
