#include "server/transport/call_state.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>

#include "base/status.h"
#include "base/utf8.h"
#include "server/log.h"
#include "server/transport/wire.h"

namespace tercet {

absl::Status Authenticate(const Arrival& arrival) {
  if (!arrival.backend.access.has_keys()) return absl::OkStatus();
  const auto& headers = arrival.context.client_metadata();
  const auto found = headers.find("authorization");
  return arrival.backend.access.CheckKey(
      found != headers.end() ? std::string_view(found->second.data(), found->second.size()) : "");
}

CallState::CallState(const Arrival& arrival)
    : backend_(arrival.backend),
      context_(arrival.context),
      method_(arrival.method),
      visitor_([this] { context_.TryCancel(); }),
      admission_(Authenticate(arrival)),
      options_{.cancelled = cancelled_, .stream = this} {
  if (admission_.ok()) admission_ = visitor_.Enter(backend_.gate);
  const auto left = context_.deadline() - std::chrono::system_clock::now();
  if (left < std::chrono::hours(24 * 365)) options_.deadline = arrival_ + left;
}

absl::StatusOr<std::unique_ptr<Forecast::Ticket>> CallState::AdmitWork(std::string_view subject,
                                                                       size_t bytes,
                                                                       bool must) const {
  const double left = must || options_.deadline == Clock::time_point::max()
                          ? INFINITY
                          : std::chrono::duration<double>(options_.deadline - Clock::now()).count();
  // Both forms of a method cost the same.
  return backend_.forecast.Admit(BaseName(method_), subject, bytes, left);
}

grpc::Status CallState::End(const absl::Status& status) {
  code_ = status.code();
  // Messages can quote users' input, so only the server's own faults are spelled out.
  if (absl::IsInternal(status)) {
    Log(LogLevel::kError, "call failed",
        JsonObject().Add("method", method_).Add("error", ToStd(status.message())));
  }
  return ToGrpc(status);
}

void CallState::Release() {
  using enum absl::StatusCode;
  const Clock::time_point now = Clock::now();
  if (code_ == kOk && context_.IsCancelled()) code_ = kCancelled;
  // gRPC shows a deadline that has passed as a cancellation. Ours is later than the client's, by as
  // long as the call took to get here.
  const Clock::duration slack = std::clamp<Clock::duration>(
      (now - arrival_) / 10, std::chrono::milliseconds(5), std::chrono::milliseconds(250));
  if (code_ == kCancelled && now + slack >= options_.deadline) code_ = kDeadlineExceeded;
  const double seconds = std::chrono::duration<double>(now - arrival_).count();
  backend_.metrics.RecordRequest(method_, code_, seconds);
  if (IsLogged(LogLevel::kDebug)) {
    Log(LogLevel::kDebug, "call ended",
        JsonObject()
            .Add("method", method_)
            .Add("code", absl::StatusCodeToString(code_))
            .Add("seconds", seconds));
  }
  visitor_.Leave();
}

void ToProto(const Execution& execution, v1::Execution& out) {
  out.set_device(execution.device.data(), execution.device.size());
  out.set_implementation(static_cast<v1::Implementation>(execution.implementation));
  out.set_batch_size(execution.batch_size);
  out.set_precision(execution.precision.data(), execution.precision.size());
  out.set_queue_seconds(execution.queue_seconds);
  out.set_compute_seconds(execution.compute_seconds);
  out.clear_fallback_reason();
  if (!execution.fallback_reason.empty())
    out.set_fallback_reason(RepairUtf8(execution.fallback_reason));
}

void ToProto(const absl::Status& status, v1::ItemError& out) {
  out.set_code(status.raw_code());
  out.set_message(RepairUtf8(ToStd(status.message())));
}

}  // namespace tercet
