// An HTTP server on threads of its own.

#ifndef TERCET_SERVER_HTTP_LISTENER_H_
#define TERCET_SERVER_HTTP_LISTENER_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/statusor.h"

namespace httplib {
class Server;
}

namespace tercet {

class HttpListener {
 public:
  // `address` is HOST:PORT, from `flag`. `set_up` adds the routes.
  static absl::StatusOr<std::unique_ptr<HttpListener>> Start(
      const std::string& address, std::string_view flag,
      const std::function<void(httplib::Server&)>& set_up);
  // Waits for the requests that have begun.
  ~HttpListener();

  // With the real port, if 0 was asked for.
  const std::string& address() const { return address_; }

 private:
  class Server;
  HttpListener();

  std::unique_ptr<Server> server_;
  std::string address_;
  std::thread thread_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_HTTP_LISTENER_H_
