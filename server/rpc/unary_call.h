// The unary form of any job.

#ifndef TERCET_SERVER_RPC_UNARY_CALL_H_
#define TERCET_SERVER_RPC_UNARY_CALL_H_

#include <grpcpp/support/server_callback.h>

#include <algorithm>
#include <climits>
#include <string_view>

#include "base/status.h"
#include "server/rpc/job.h"

namespace tercet {

// Deletes itself when gRPC is done with it.
template <typename Job>
class UnaryCall : public grpc::ServerUnaryReactor {
 public:
  template <typename Request, typename Response>
  static UnaryCall* Start(Backend& backend, grpc::CallbackServerContext& context,
                          std::string_view method, const Request& request, Response& response) {
    auto* self = new UnaryCall(backend, context, method);
    // gRPC owns the request but never reads it again, so its data can be moved out.
    auto& items = *Job::Items(const_cast<Request&>(request));
    absl::Status status = self->call_.admission();
    status.Update(self->call_.CheckMessage(request.ByteSizeLong(), items.size(), Job::kMaxItems,
                                           Job::kField));
    if (std::any_of(items.begin(), items.end(),
                    [](const auto& item) { return item.continued(); })) {
      status.Update(Invalid(Job::kField, ": `continued` is only for streams"));
    }
    if (!status.ok()) {
      self->Finish(self->call_.End(status));
      return self;
    }
    RunJob<Job>(
        self->call_, request.options(), items, {},
        [self, &response](absl::StatusOr<Replies<Job>> replies) {
          self->Finish(self->call_.End(replies.ok() ? Fill(*replies, response) : replies.status()));
        });
    return self;
  }

 private:
  UnaryCall(Backend& backend, grpc::CallbackServerContext& context, std::string_view method)
      : call_(backend, context, method) {}

  template <typename Response>
  static absl::Status Fill(Replies<Job>& replies, Response& response) {
    response.mutable_results()->Swap(&replies.results);
    if (!response.results().empty()) response.mutable_execution()->Swap(&replies.last);
    if (response.ByteSizeLong() < INT_MAX) return absl::OkStatus();
    return absl::ResourceExhaustedError(
        "results: they exceed the 2 GiB that a message can hold; use the streaming method");
  }

  void OnCancel() override { call_.Cancel(); }
  void OnDone() override {
    call_.Release();
    delete this;
  }

  CallState call_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_UNARY_CALL_H_
