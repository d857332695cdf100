// The unary form of any job.

#ifndef TERCET_SERVER_TRANSPORT_UNARY_CALL_H_
#define TERCET_SERVER_TRANSPORT_UNARY_CALL_H_

#include <grpcpp/support/server_callback.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "server/transport/job.h"
#include "server/transport/wire.h"

namespace tercet {

// Deletes itself when gRPC is done with it.
template <typename Job, typename Request>
class UnaryCall : public grpc::ServerUnaryReactor {
 public:
  static UnaryCall* Start(const Arrival& arrival, grpc::ByteBuffer& request,
                          grpc::ByteBuffer& response) {
    auto* self = new UnaryCall(arrival);
    const absl::Status status = self->Submit(request, response);
    if (!status.ok()) self->Finish(self->call_.End(status));
    return self;
  }

 private:
  explicit UnaryCall(const Arrival& arrival)
      : call_(arrival), lease_(arrival.backend.engine.memory()) {}

  absl::Status Submit(grpc::ByteBuffer& bytes, grpc::ByteBuffer& out) {
    RETURN_IF_ERROR(call_.admission());
    Request request;
    Load<Job> load;
    const auto reserve = [&](size_t size) { return lease_.Resize(load.bytes = size); };
    ASSIGN_OR_RETURN(load.refusals, ReadItems<Job>(call_, bytes, request, reserve));
    auto& items = load.items;
    items.Swap(Job::Items(request));
    if (request.has_options()) load.options.Swap(request.mutable_options());
    if (std::any_of(items.begin(), items.end(),
                    [](const auto& item) { return item.continued(); })) {
      return Invalid(Job::kField, ": `continued` is only for streams");
    }
    RETURN_IF_ERROR(lease_.Resize(load.bytes + Job::WorkBytes(load.options, items)));
    RunJob<Job>(call_, load, [this, &out](absl::StatusOr<Responses> responses) {
      lease_.Force(responses.ok() ? BytesOf(*responses) : 0);
      if (responses.ok()) out.Swap(&responses->front());
      call_.WaitFor(Gate::Wait::kClientWithMemory);
      Finish(call_.End(responses.status()));
    });
    return absl::OkStatus();
  }

  // These two never wait, and handing them to another thread costs more than a small call's work.
  // gRPC runs them on its polling threads, so never within the Gate's TryCancel.
  bool InternalInlineable() override { return true; }
  void OnCancel() override { call_.Cancel(); }
  void OnDone() override {
    call_.Release();
    delete this;
  }

  CallState call_;
  MemoryLease lease_;
};

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_UNARY_CALL_H_
