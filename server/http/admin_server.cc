#include "server/http/admin_server.h"

#include <httplib.h>

#include "absl/strings/numbers.h"
#include "base/status.h"

namespace tercet {

AdminServer::AdminServer() : server_(std::make_unique<httplib::Server>()) {}

absl::StatusOr<std::unique_ptr<AdminServer>> AdminServer::Start(const std::string& address,
                                                                const Routes& routes) {
  const size_t colon = address.rfind(':');
  int port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port < 0 || port > 65535) {
    return Invalid("--metrics-listen must be HOST:PORT or off, not '", address, "'");
  }
  std::string host = colon == 0 ? "0.0.0.0" : address.substr(0, colon);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });

  std::unique_ptr<AdminServer> admin(new AdminServer);
  httplib::Server& server = *admin->server_;
  // The library's default lets a second server share the port, unnoticed.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  // An idle connection would hold one of the few threads, and delay the exit.
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_payload_max_length(4096);
  using httplib::Request;
  using httplib::Response;
  server.Get("/healthz",
             [](const Request&, Response& reply) { reply.set_content("ok\n", "text/plain"); });
  server.Get("/readyz", [routes](const Request&, Response& reply) {
    const std::string why = routes.why_not_ready();
    reply.status = why.empty() ? 200 : 503;
    reply.set_content((why.empty() ? "ready" : why) + "\n", "text/plain");
  });
  server.Get("/metrics", [routes](const Request&, Response& reply) {
    reply.set_content(routes.metrics(), "text/plain; version=0.0.4; charset=utf-8");
  });
  server.Get("/status", [routes](const Request&, Response& reply) {
    const std::optional<std::string> status = routes.status();
    reply.status = status ? 200 : 503;
    reply.set_content(status.value_or(R"({"error":"starting"})") + "\n", "application/json");
  });
  if (port == 0) {
    port = server.bind_to_any_port(host);
  } else if (!server.bind_to_port(host, port)) {
    port = -1;
  }
  if (port < 0)
    return absl::UnavailableError(Cat("cannot listen on ", address,
                                      " (--metrics-listen): is it in use, or not this machine's?"));
  admin->address_ = Cat(address.substr(0, colon), ":", port);
  admin->thread_ = std::thread([&server] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();  // Until then `stop` does nothing.
  return admin;
}

AdminServer::~AdminServer() {
  if (!thread_.joinable()) return;
  server_->stop();
  thread_.join();
}

}  // namespace tercet
