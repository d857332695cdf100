#include "server/transport/whole_calls.h"

#include <memory>
#include <string>
#include <utility>

#include "proto/fragments.h"
#include "server/transport/call_state.h"
#include "server/transport/unpack.h"
#include "server/transport/wire.h"

namespace tercet {
namespace {

using google::protobuf::Message;
using grpc::ByteBuffer;

// With the method and its size, it tells what a request costs.
std::string SubjectOf(const Message& request) {
  for (const char* name : {"collection", "model"}) {
    if (const auto* field = request.GetDescriptor()->FindFieldByName(name);
        field != nullptr && field->type() == google::protobuf::FieldDescriptor::TYPE_STRING)
      return request.GetReflection()->GetString(request, field);
  }
  return "";
}

// Deletes itself when gRPC is done with it.
template <typename Reactor>
class WholeCall : public Reactor {
 public:
  WholeCall(const Arrival& arrival, const WholeHandler& handler)
      : call_(arrival), handler_(handler), lease_(arrival.backend.engine.memory()) {}

 protected:
  Detached FinishAfter(Async<absl::Status> work) {
    absl::Status status = call_.admission();
    if (status.ok()) status = co_await work;
    call_.WaitFor(Gate::Wait::kClientWithMemory);
    this->Finish(call_.End(status));
  }

  // Uses up `bytes`. The lease grows by `copies` of the message.
  absl::StatusOr<std::unique_ptr<Message>> Read(ByteBuffer& bytes, size_t copies) {
    RETURN_IF_ERROR(Unpack(bytes, call_.backend().limits.message_bytes));
    ASSIGN_OR_RETURN(const Footprint size, Measure(bytes, *handler_.request->GetDescriptor()));
    RETURN_IF_ERROR(lease_.Resize(lease_.bytes() + copies * size.bytes));
    request_bytes_ += bytes.Length();
    std::unique_ptr<Message> request(handler_.request->New());
    RETURN_IF_ERROR(ReadMessage(bytes, *request));
    return request;
  }

  // The lease is then the response's.
  Async<absl::StatusOr<std::unique_ptr<Message>>> Answer(std::unique_ptr<Message> request) {
    CO_ASSIGN_OR_RETURN(const auto ticket,
                        call_.AdmitWork(SubjectOf(*request), std::exchange(request_bytes_, 0)));
    CallContext options = call_.options();
    options.require_real_gpu = IsSet(*request, "require_real_gpu");
    options.busy_seconds = &ticket->busy_seconds;
    std::unique_ptr<Message> response(handler_.response->New());
    CO_RETURN_IF_ERROR(co_await handler_.run(call_.backend(), *request, *response, options));
    ticket->succeeded = true;
    lease_.Force(response->ByteSizeLong());
    co_return response;
  }

  CallState call_;
  const WholeHandler& handler_;
  MemoryLease lease_;
  size_t request_bytes_ = 0;

 private:
  void OnCancel() override { call_.Cancel(); }
  void OnDone() override {
    call_.Release();
    delete this;
  }
};

class Unary : public WholeCall<grpc::ServerUnaryReactor> {
 public:
  using WholeCall::WholeCall;

  Unary* Start(ByteBuffer& in, ByteBuffer& out) {
    FinishAfter(Run(in, out));
    return this;
  }

 private:
  Async<absl::Status> Run(ByteBuffer& in, ByteBuffer& out) {
    CO_ASSIGN_OR_RETURN(std::unique_ptr<Message> request, Read(in, 1));
    if (IsSet(*request, "continued")) co_return Invalid("`continued` is only for streams");
    Async<absl::StatusOr<std::unique_ptr<Message>>> answer = Answer(std::move(request));
    CO_ASSIGN_OR_RETURN(const std::unique_ptr<Message> response, co_await answer);
    co_return WriteMessage(*response, out);
  }
};

class Streaming : public WholeCall<StreamReactor> {
 public:
  using WholeCall::WholeCall;

  Streaming* Start() {
    FinishAfter(Run());
    return this;
  }

 private:
  Async<absl::Status> Run() {
    while (true) {
      lease_.Force(0);
      CO_ASSIGN_OR_RETURN(std::unique_ptr<Message> request, co_await ReadWhole());
      if (request == nullptr) co_return absl::OkStatus();
      std::vector<Fragment> fragments;
      {
        Async<absl::StatusOr<std::unique_ptr<Message>>> answer = Answer(std::move(request));
        CO_ASSIGN_OR_RETURN(std::unique_ptr<Message> response, co_await answer);
        fragments = Fragments(std::move(response));
      }
      for (Fragment& fragment : fragments) {
        CO_RETURN_IF_ERROR(WriteMessage(*std::exchange(fragment, nullptr)(), buffer_));
        const bool written = co_await Transfer(true);
        if (!written) co_return absl::CancelledError("the client went away");
      }
    }
  }

  // Null at the stream's end.
  Async<absl::StatusOr<std::unique_ptr<Message>>> ReadWhole() {
    std::unique_ptr<Message> whole;
    const size_t limit = call_.backend().limits.item_bytes;
    for (size_t count = 1; whole == nullptr || IsSet(*whole, "continued"); ++count) {
      const bool arrived = co_await Transfer(false);
      if (!arrived && whole == nullptr) co_return nullptr;
      if (!arrived) co_return Invalid("the stream ended in a request that has `continued` set");
      CO_ASSIGN_OR_RETURN(std::unique_ptr<Message> part, Read(buffer_, 2));  // Joining copies it.
      if (request_bytes_ + 256 * count > limit) {
        co_return absl::ResourceExhaustedError(
            Cat("the request is larger than --max-item-bytes, which is ", limit));
      }
      whole == nullptr ? void(whole = std::move(part)) : Join(*part, *whole);
    }
    lease_.Force(lease_.bytes() / 2);
    co_return whole;
  }

  Callback<bool> Transfer(bool write) {
    return Callback<bool>([this, write](std::function<void(bool)> done) {
      transferred_ = std::move(done);
      call_.WaitFor(lease_.bytes() > 0 ? Gate::Wait::kClientWithMemory : Gate::Wait::kClient);
      write ? StartWrite(&buffer_) : StartRead(&buffer_);
    });
  }

  void OnReadDone(bool ok) override {
    call_.WaitFor(Gate::Wait::kServer);
    std::exchange(transferred_, nullptr)(ok);
  }
  void OnWriteDone(bool ok) override { OnReadDone(ok); }

  ByteBuffer buffer_;
  std::function<void(bool)> transferred_;
};

}  // namespace

Method WholeMethod(std::string_view name, const WholeHandler& handler) {
  return {name,
          [handler](const Arrival& arrival, ByteBuffer& in, ByteBuffer& out) {
            return (new Unary(arrival, handler))->Start(in, out);
          },
          [handler](const Arrival& arrival) { return (new Streaming(arrival, handler))->Start(); }};
}

}  // namespace tercet
