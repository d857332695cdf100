// An HTTP server on threads of its own.

#ifndef TERCET_SERVER_HTTP_LISTENER_H_
#define TERCET_SERVER_HTTP_LISTENER_H_

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/statusor.h"
#include "server/access/access.h"

namespace httplib {
class Server;
struct Request;
}  // namespace httplib

namespace tercet {

class HttpListener {
 public:
  struct Tls {
    const Access* access = nullptr;  // Null for plain HTTP.
    bool admits_anyone = false;      // Accept clients with no certificate, even under mutual TLS.
  };

  // `address` is HOST:PORT, from `flag`. `set_up` adds the routes.
  static absl::StatusOr<std::unique_ptr<HttpListener>> Start(
      const std::string& address, std::string_view flag, Tls tls,
      const std::function<void(httplib::Server&)>& set_up);
  // Waits for the requests that have begun.
  ~HttpListener();

  // With the real port, if 0 was asked for.
  const std::string& address() const { return address_; }

 private:
  explicit HttpListener(Tls tls);

  std::unique_ptr<httplib::Server> server_;
  std::string address_;
  std::thread thread_;
};

// UNAUTHENTICATED unless the request has the key and the certificate that the server asks for.
absl::Status Authenticate(const Access& access, const httplib::Request& request);

}  // namespace tercet

#endif  // TERCET_SERVER_HTTP_LISTENER_H_
