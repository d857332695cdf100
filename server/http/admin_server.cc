#include "server/http/admin_server.h"

#include <httplib.h>

#include "base/json_writer.h"
#include "base/status.h"

namespace tercet {
namespace {

void AddRoutes(const AdminRoutes& routes, const Access& access, httplib::Server& server) {
  // An idle connection would hold one of the few threads, and delay the exit.
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_payload_max_length(4096);
  using httplib::Request;
  using httplib::Response;
  // No route takes a body, and the library would decompress one without limit.
  server.set_pre_routing_handler([](const Request& request, Response& reply) {
    if (request.method == "GET" || request.method == "HEAD")
      return httplib::Server::HandlerResponse::Unhandled;
    reply.status = 404;
    return httplib::Server::HandlerResponse::Handled;
  });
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
  server.Get("/status", [routes, &access](const Request& request, Response& reply) {
    if (const absl::Status why = Authenticate(access, request); !why.ok()) {
      reply.status = 401;
      reply.set_header("WWW-Authenticate", "Bearer");
      return reply.set_content(JsonObject().Add("error", ToStd(why.message())).Finish() + "\n",
                               "application/json");
    }
    const std::optional<std::string> status = routes.status();
    reply.status = status ? 200 : 503;
    reply.set_content(status.value_or(R"({"error":"starting"})") + "\n", "application/json");
  });
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpListener>> StartAdminServer(const Flags& flags,
                                                               const Access& access,
                                                               const AdminRoutes& routes) {
  return HttpListener::Start(flags.metrics_listen, "--metrics-listen",
                             {flags.metrics_tls ? &access : nullptr, true},
                             std::bind_front(AddRoutes, routes, std::cref(access)));
}

}  // namespace tercet
