#include "server/http/admin_server.h"

#include "base/json_writer.h"
#include "base/status.h"

namespace tercet {
namespace {

void RefuseInJson(int status, const absl::Status& why, HttpReply& reply) {
  reply.Set(status, "application/json",
            JsonObject().Add("error", ToStd(why.message())).Finish() + "\n");
}

Async<absl::Status> AnswerOperator(const AdminRoutes& routes, const Access& access,
                                   HttpRequest& request, HttpReply& reply) {
  const std::string_view path = request.reads() ? std::string_view(request.path) : "";
  if (path == "/healthz") {
    reply.Set(200, "text/plain", "ok\n");
  } else if (path == "/readyz") {
    const std::string why = routes.why_not_ready();
    reply.Set(why.empty() ? 200 : 503, "text/plain", (why.empty() ? "ready" : why) + "\n");
  } else if (path == "/metrics") {
    reply.Set(200, "text/plain; version=0.0.4; charset=utf-8", routes.metrics());
  } else if (path != "/status") {
    reply.status = 404;
  } else if (const absl::Status why = Authenticate(access, request); !why.ok()) {
    reply.headers.emplace_back("WWW-Authenticate", "Bearer");
    RefuseInJson(401, why, reply);
  } else if (const std::optional<std::string> status = routes.status()) {
    reply.Set(200, "application/json", *status + "\n");
  } else {
    co_return absl::UnavailableError("starting");
  }
  co_return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpListener>> StartAdminServer(const Flags& flags,
                                                               const Access& access,
                                                               const AdminRoutes& routes) {
  return HttpListener::Start(
      {.address = flags.metrics_listen,
       .flag = "--metrics-listen",
       .tls = flags.metrics_tls ? &access : nullptr,
       .admits_anyone = true,
       .stall = flags.limits.stall},
      {std::bind_front(AnswerOperator, routes, std::cref(access)), RefuseInJson});
}

}  // namespace tercet
