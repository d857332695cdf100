#include "server/http/admin_server.h"

#include "base/json_writer.h"
#include "base/status.h"
#include "server/http/begin_call.h"

namespace tercet {
namespace {

void RefuseInJson(int status, const absl::Status& why, HttpReply& reply) {
  reply.Set(status, "application/json",
            JsonObject().Add("error", ToStd(why.message())).Finish() + "\n");
}

// Anyone may scrape, but sees the names of only those collections that it could list.
std::function<bool(std::string_view)> ListableBy(const Access& access, const HttpRequest& request) {
  const Caller* const caller = access
                                   .Identify(request.Header("Authorization"),
                                             request.has_certificate, request.certificate_names)
                                   .value_or(nullptr);
  return [caller](std::string_view collection) {
    return caller != nullptr && (caller->tenant == nullptr || caller->tenant->MayUse(collection));
  };
}

Async<absl::Status> AnswerOperator(const AdminRoutes& routes, const Access& access,
                                   Metrics& metrics, HttpRequest& request, HttpReply& reply) {
  const std::string_view path = request.path;
  const bool is_ours = request.reads() && path.starts_with('/') && !path.starts_with("/v1/");
  const Permission* const permission = is_ours ? FindPermission(path) : nullptr;
  CallRecord record(access, metrics, nullptr);
  CallContext context;
  if (permission == nullptr) {
    reply.status = 404;
  } else if (const absl::Status why =
                 record.Finish(BeginCall(*permission, request, record, context, reply));
             !why.ok()) {
    if (!absl::IsUnavailable(why)) reply.headers.emplace_back("WWW-Authenticate", "Bearer");
    RefuseInJson(absl::IsUnavailable(why) ? 429 : 401, why, reply);
  } else if (path == "/healthz") {
    reply.Set(200, "text/plain", "ok\n");
  } else if (path == "/readyz") {
    const std::string why = routes.why_not_ready();
    reply.Set(why.empty() ? 200 : 503, "text/plain", (why.empty() ? "ready" : why) + "\n");
  } else if (path == "/metrics") {
    reply.Set(200, "text/plain; version=0.0.4; charset=utf-8",
              routes.metrics(ListableBy(access, request)));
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
                                                               Metrics& metrics,
                                                               const AdminRoutes& routes) {
  return HttpListener::Start(
      {.address = flags.metrics_listen,
       .flag = "--metrics-listen",
       .tls = flags.metrics_tls ? &access : nullptr,
       .admits_anyone = true,
       .stall = flags.limits.stall},
      {std::bind_front(AnswerOperator, routes, std::cref(access), std::ref(metrics)),
       RefuseInJson});
}

}  // namespace tercet
