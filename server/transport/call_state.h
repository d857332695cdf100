// What one RPC shares with the engine, from its arrival to its end.

#ifndef TERCET_SERVER_TRANSPORT_CALL_STATE_H_
#define TERCET_SERVER_TRANSPORT_CALL_STATE_H_

#include <grpcpp/server_context.h>

#include <atomic>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "server/transport/service.h"
#include "tercet/v1/execution.pb.h"

namespace tercet {

class CallState {
 public:
  explicit CallState(const Arrival& arrival);

  Backend& backend() const { return backend_; }
  const CallContext& options() const { return options_; }

  // Fails if the call lacks its key, or the server is draining or has too many open.
  const absl::Status& admission() const { return admission_; }
  // Fails if a request of `bytes` would not be done by the deadline, unless `must` is set.
  absl::StatusOr<std::unique_ptr<Forecast::Ticket>> AdmitWork(std::string_view subject,
                                                              size_t bytes,
                                                              bool must = false) const;

  void WaitFor(Gate::Wait wait) { visitor_.WaitFor(wait); }

  // Queued items are then dropped.
  void Cancel() { *cancelled_ = true; }
  // Keeps the call's outcome, and returns it for gRPC.
  grpc::Status End(const absl::Status& status);
  // Call it once gRPC has sent everything. It records the outcome.
  void Release();

 private:
  Backend& backend_;
  const grpc::CallbackServerContext& context_;
  const std::string_view method_;
  Gate::Visitor visitor_;
  absl::Status admission_;
  const Clock::time_point arrival_ = Clock::now();
  const std::shared_ptr<std::atomic<bool>> cancelled_ = std::make_shared<std::atomic<bool>>(false);
  CallContext options_;
  absl::StatusCode code_ = absl::StatusCode::kOk;
};

// UNAUTHENTICATED unless the call has the key that the server asks for.
absl::Status Authenticate(const Arrival& arrival);

void ToProto(const Execution& execution, v1::Execution& out);
void ToProto(const absl::Status& status, v1::ItemError& out);

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_CALL_STATE_H_
