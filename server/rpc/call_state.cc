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
      context_(context),
      method_(method),
      admitted_(backend.gate.Enter()),
      options_{.cancelled = cancelled_} {
  const auto left = context.deadline() - std::chrono::system_clock::now();
  if (left < std::chrono::hours(24 * 365)) options_.deadline = arrival_ + left;
}

absl::Status CallState::admission() const {
  return admitted_ ? absl::OkStatus() : absl::UnavailableError("the server is shutting down");
}

grpc::Status CallState::End(const absl::Status& status) {
  code_ = status.code();
  // Messages can quote users' input, so only the server's own faults are spelled out.
  if (absl::IsInternal(status)) {
    Log(LogLevel::kError, "call failed",
        JsonObject().Add("method", method_).Add("error", ToStd(status.message())));
  }
  // The message travels in a header, which clients limit to 8 KiB once escaped.
  return {static_cast<grpc::StatusCode>(code_),
          RepairUtf8(Utf8Prefix(ToStd(status.message()), 2000))};
}

void CallState::Release() {
  using enum absl::StatusCode;
  const Clock::time_point now = Clock::now();
  if (code_ == kOk && context_.IsCancelled()) code_ = kCancelled;
  // gRPC shows a deadline that has passed as a cancellation. Its clock is coarser than ours.
  if (code_ == kCancelled && now + std::chrono::milliseconds(5) >= options_.deadline)
    code_ = kDeadlineExceeded;
  const double seconds = std::chrono::duration<double>(now - arrival_).count();
  backend_.metrics.RecordRequest(method_, code_, seconds);
  if (IsLogged(LogLevel::kDebug)) {
    Log(LogLevel::kDebug, "call ended",
        JsonObject()
            .Add("method", method_)
            .Add("code", absl::StatusCodeToString(code_))
            .Add("seconds", seconds));
  }
  if (admitted_) backend_.gate.Leave();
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
