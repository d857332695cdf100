#include "server/http/admin_server.h"

#include <httplib.h>

namespace tercet {
namespace {

void AddRoutes(const AdminRoutes& routes, httplib::Server& server) {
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
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpListener>> StartAdminServer(const std::string& address,
                                                               const AdminRoutes& routes) {
  return HttpListener::Start(address, "--metrics-listen", std::bind_front(AddRoutes, routes));
}

}  // namespace tercet
