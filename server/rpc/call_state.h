// What one RPC shares with the engine, from its arrival to its end.

#ifndef TERCET_SERVER_RPC_CALL_STATE_H_
#define TERCET_SERVER_RPC_CALL_STATE_H_

#include <grpcpp/server_context.h>

#include <atomic>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "server/rpc/backend.h"
#include "tercet/v1/execution.pb.h"

namespace tercet {

class CallState {
 public:
  CallState(Backend& backend, const grpc::CallbackServerContext& context, std::string_view method);

  Backend& backend() const { return backend_; }
  const CallOptions& options() const { return options_; }

  // Fails if the server is draining.
  absl::Status admission() const;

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
  const bool admitted_;
  const Clock::time_point arrival_ = Clock::now();
  const std::shared_ptr<std::atomic<bool>> cancelled_ = std::make_shared<std::atomic<bool>>(false);
  CallOptions options_;
  absl::StatusCode code_ = absl::StatusCode::kOk;
};

void ToProto(const Execution& execution, v1::Execution& out);
void ToProto(const absl::Status& status, v1::ItemError& out);

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_CALL_STATE_H_
