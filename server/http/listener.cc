#include "server/http/listener.h"

#include <httplib.h>

#include "absl/strings/numbers.h"
#include "base/status.h"

namespace tercet {

class HttpListener::Server : public httplib::Server {
 public:
  // The library's backlog of 5 drops a burst of connections.
  void WidenBacklog() { ::listen(svr_sock_, SOMAXCONN); }
};

HttpListener::HttpListener() : server_(std::make_unique<Server>()) {}

absl::StatusOr<std::unique_ptr<HttpListener>> HttpListener::Start(
    const std::string& address, std::string_view flag,
    const std::function<void(httplib::Server&)>& set_up) {
  const size_t colon = address.rfind(':');
  int port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port < 0 || port > 65535)
    return Invalid(flag, " must be HOST:PORT or off, not '", address, "'");
  std::string host = colon == 0 ? "0.0.0.0" : address.substr(0, colon);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });

  std::unique_ptr<HttpListener> listener(new HttpListener);
  Server& server = *listener->server_;
  // The library's default lets a second server share the port, unnoticed.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  server.set_tcp_nodelay(true);
  set_up(server);
  if (port == 0) {
    port = server.bind_to_any_port(host);
  } else if (!server.bind_to_port(host, port)) {
    port = -1;
  }
  if (port < 0)
    return absl::UnavailableError(
        Cat("cannot listen on ", address, " (", flag, "): is it in use, or not this machine's?"));
  server.WidenBacklog();
  listener->address_ = Cat(address.substr(0, colon), ":", port);
  listener->thread_ = std::thread([&server] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();  // Until then `stop` does nothing.
  return listener;
}

HttpListener::~HttpListener() {
  if (!thread_.joinable()) return;
  server_->stop();
  thread_.join();
}

}  // namespace tercet
