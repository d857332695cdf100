// The unary form of any job.

#ifndef TERCET_SERVER_RPC_UNARY_CALL_H_
#define TERCET_SERVER_RPC_UNARY_CALL_H_

#include <grpcpp/support/server_callback.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "server/rpc/job.h"
#include "server/rpc/wire.h"

namespace tercet {

// Deletes itself when gRPC is done with it.
template <typename Job, typename Request>
class UnaryCall : public grpc::ServerUnaryReactor {
 public:
  static UnaryCall* Start(Backend& backend, grpc::CallbackServerContext& context,
                          std::string_view method, const grpc::ByteBuffer& request,
                          grpc::ByteBuffer& response) {
    auto* self = new UnaryCall(backend, context, method);
    // gRPC owns the request but never reads it again, so it can be used up.
    const absl::Status status = self->Submit(const_cast<grpc::ByteBuffer&>(request), response);
    if (!status.ok()) self->Finish(self->call_.End(status));
    return self;
  }

 private:
  UnaryCall(Backend& backend, grpc::CallbackServerContext& context, std::string_view method)
      : call_(backend, context, method) {}

  absl::Status Submit(grpc::ByteBuffer& bytes, grpc::ByteBuffer& out) {
    RETURN_IF_ERROR(call_.admission());
    Request request;
    ASSIGN_OR_RETURN(Refusals refusals, ReadItems<Job>(call_, bytes, request));
    auto& items = *Job::Items(request);
    if (std::any_of(items.begin(), items.end(),
                    [](const auto& item) { return item.continued(); })) {
      return Invalid(Job::kField, ": `continued` is only for streams");
    }
    RunJob<Job>(call_, request.options(), items, std::move(refusals), false, Priority::kUnspecified,
                [this, &out](absl::StatusOr<Responses> responses) {
                  if (responses.ok()) out.Swap(&responses->front());
                  Finish(call_.End(responses.status()));
                });
    return absl::OkStatus();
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
