#include "server/rpc/call_state.h"

#include <chrono>
#include <string>

#include "base/status.h"
#include "base/utf8.h"
#include "server/log.h"

namespace tercet {

CallState::CallState(Backend& backend, const grpc::CallbackServerContext& context,
                     std::string_view method)
    : backend_(backend),
      method_(method),
      admitted_(backend.gate.Enter()),
      options_{.cancelled = cancelled_} {
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (left < std::chrono::hours(24 * 365)) options_.deadline = arrival_ + left;
}

absl::Status CallState::admission() const {
  return admitted_ ? absl::OkStatus() : absl::UnavailableError("the server is shutting down");
}

absl::Status CallState::CheckMessage(size_t bytes, int items, int max_items,
                                     std::string_view field) const {
  if (bytes > backend_.limits.message_bytes) {
    return absl::ResourceExhaustedError(
        Cat(field, ": the message has ", bytes, " bytes, and --max-message-bytes is ",
            backend_.limits.message_bytes, "; stream it in smaller messages"));
  }
  if (items <= max_items) return absl::OkStatus();
  return Invalid(field, ": the message has ", items, " items, over the limit of ", max_items,
                 "; stream them in smaller messages");
}

grpc::Status CallState::End(absl::Status status) {
  const Clock::time_point now = Clock::now();
  // gRPC shows a deadline that has passed as a cancellation. Its clock is coarser than ours.
  if (absl::IsCancelled(status) && now + std::chrono::milliseconds(5) >= options_.deadline) {
    status = absl::DeadlineExceededError("the deadline passed");
  }
  const double seconds = std::chrono::duration<double>(now - arrival_).count();
  backend_.metrics.RecordRequest(method_, status.code(), seconds);
  // Messages can quote users' input, so only the server's own faults are spelled out.
  if (absl::IsInternal(status)) {
    Log(LogLevel::kError, "call failed",
        JsonObject().Add("method", method_).Add("error", ToStd(status.message())));
  } else if (IsLogged(LogLevel::kDebug)) {
    Log(LogLevel::kDebug, "call ended",
        JsonObject()
            .Add("method", method_)
            .Add("code", absl::StatusCodeToString(status.code()))
            .Add("seconds", seconds));
  }
  // The message travels in a header, which clients limit to 8 KiB once escaped.
  return {static_cast<grpc::StatusCode>(status.code()),
          RepairUtf8(Utf8Prefix(ToStd(status.message()), 2000))};
}

void CallState::Release() {
  if (admitted_) backend_.gate.Leave();
}

void ToProto(const Execution& execution, v1::Execution& out) {
  out.set_device(execution.device.data(), execution.device.size());
  out.set_implementation(static_cast<v1::Implementation>(execution.implementation));
  out.set_batch_size(execution.batch_size);
  out.set_precision(execution.precision.data(), execution.precision.size());
  out.set_queue_seconds(execution.queue_seconds);
  out.set_compute_seconds(execution.compute_seconds);
  if (!execution.fallback_reason.empty())
    out.set_fallback_reason(RepairUtf8(execution.fallback_reason));
}

void ToProto(const absl::Status& status, v1::ItemError& out) {
  out.set_code(status.raw_code());
  out.set_message(RepairUtf8(ToStd(status.message())));
}

}  // namespace tercet
