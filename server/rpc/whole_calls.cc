#include "server/rpc/whole_calls.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/support/proto_buffer_reader.h>
#include <grpcpp/support/server_callback.h>

#include <algorithm>
#include <deque>
#include <string>

#include "proto/fragments.h"
#include "server/rpc/call_state.h"

namespace tercet {
namespace {

using google::protobuf::Message;
using grpc::ByteBuffer;

// Uses up `bytes`.
absl::StatusOr<std::unique_ptr<Message>> Read(const CallState& call, const WholeMethod& method,
                                              ByteBuffer& bytes) {
  if (!bytes.Valid()) return Invalid("the call has no request message");
  if (const size_t limit = call.backend().limits.message_bytes; bytes.Length() > limit) {
    return absl::ResourceExhaustedError(Cat("the message has ", bytes.Length(),
                                            " bytes, and --max-message-bytes is ", limit,
                                            "; send it in smaller messages"));
  }
  std::unique_ptr<Message> request(method.request->New());
  if (grpc::ProtoBufferReader reader(&bytes); !request->ParseFromZeroCopyStream(&reader))
    return Invalid("the message is not a valid ", request->GetTypeName(),
                   ", or has a string that is not UTF-8");
  bytes.Clear();
  return request;
}

absl::Status Write(const Message& message, ByteBuffer& bytes) {
  bool owned = false;
  bytes.Clear();
  const grpc::Status status =
      grpc::SerializationTraits<Message>::Serialize(message, &bytes, &owned);
  return status.ok() ? absl::OkStatus()
                     : absl::ResourceExhaustedError("the response is too large for a message");
}

Async<absl::StatusOr<std::unique_ptr<Message>>> Answer(const CallState& call,
                                                       const WholeMethod& method,
                                                       Message& request) {
  CallOptions options = call.options();
  options.require_real_gpu = IsSet(request, "require_real_gpu");
  options.stream = &call;
  std::unique_ptr<Message> response(method.response->New());
  CO_RETURN_IF_ERROR(co_await method.run(call.backend(), request, *response, options));
  co_return response;
}

// Deletes itself when gRPC is done with it.
template <typename Reactor>
class WholeCall : public Reactor {
 public:
  WholeCall(Backend& backend, grpc::CallbackServerContext& context, std::string_view name,
            const WholeMethod& method)
      : call_(backend, context, name), method_(method) {}

 protected:
  Detached FinishAfter(Async<absl::Status> work) {
    absl::Status status = call_.admission();
    if (status.ok()) status = co_await work;
    this->Finish(call_.End(status));
  }

  CallState call_;
  const WholeMethod& method_;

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
    CO_ASSIGN_OR_RETURN(const std::unique_ptr<Message> request, Read(call_, method_, in));
    if (IsSet(*request, "continued")) co_return Invalid("`continued` is only for streams");
    CO_ASSIGN_OR_RETURN(const std::unique_ptr<Message> response,
                        co_await Answer(call_, method_, *request));
    co_return Write(*response, out);
  }
};

class Streaming : public WholeCall<grpc::ServerBidiReactor<ByteBuffer, ByteBuffer>> {
 public:
  using WholeCall::WholeCall;

  Streaming* Start() {
    FinishAfter(Run());
    return this;
  }

 private:
  Async<absl::Status> Run() {
    while (true) {
      CO_ASSIGN_OR_RETURN(std::unique_ptr<Message> request, co_await ReadWhole());
      if (request == nullptr) co_return absl::OkStatus();
      CO_ASSIGN_OR_RETURN(std::unique_ptr<Message> response,
                          co_await Answer(call_, method_, *request));
      request.reset();
      for (std::unique_ptr<Message>& fragment : Fragments(std::move(response))) {
        CO_RETURN_IF_ERROR(Write(*std::exchange(fragment, nullptr), buffer_));
        const bool written = co_await Transfer(true);
        if (!written) co_return absl::CancelledError("the client went away");
      }
    }
  }

  // Null at the stream's end.
  Async<absl::StatusOr<std::unique_ptr<Message>>> ReadWhole() {
    std::vector<std::unique_ptr<Message>> fragments;
    const size_t limit = call_.backend().limits.item_bytes;
    for (size_t bytes = 0; fragments.empty() || IsSet(*fragments.back(), "continued");) {
      const bool arrived = co_await Transfer(false);
      if (!arrived && fragments.empty()) co_return nullptr;
      if (!arrived) co_return Invalid("the stream ended in a request that has `continued` set");
      bytes += buffer_.Length() + 256;
      if (bytes > limit)
        co_return absl::ResourceExhaustedError(
            Cat("the request is larger than --max-item-bytes, which is ", limit));
      CO_ASSIGN_OR_RETURN(fragments.emplace_back(), Read(call_, method_, buffer_));
    }
    co_return Joined(std::move(fragments));
  }

  Callback<bool> Transfer(bool write) {
    return Callback<bool>([this, write](std::function<void(bool)> done) {
      transferred_ = std::move(done);
      write ? StartWrite(&buffer_) : StartRead(&buffer_);
    });
  }

  void OnReadDone(bool ok) override { std::exchange(transferred_, nullptr)(ok); }
  void OnWriteDone(bool ok) override { OnReadDone(ok); }

  ByteBuffer buffer_;
  std::function<void(bool)> transferred_;
};

// It registers its methods as gRPC's generated code does, but by name, with one handler for all.
class WholeService : public grpc::Service {
 public:
  WholeService(Backend& backend, const char* name, std::vector<WholeMethod> methods)
      : methods_(std::move(methods)) {
    const auto& service =
        *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
    for (int i = 0; i < service.method_count(); ++i) {
      const std::string_view full = service.method(i)->name();
      const bool streams = service.method(i)->client_streaming();
      const WholeMethod& method =
          *std::ranges::find(methods_, full.substr(streams ? 6 : 0), &WholeMethod::name);
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_.emplace_back(Cat("/", name, "/", full)).c_str(),
          streams ? grpc::internal::RpcMethod::BIDI_STREAMING
                  : grpc::internal::RpcMethod::NORMAL_RPC,
          nullptr));
      if (streams) {
        MarkMethodRawCallback(
            i, new grpc::internal::CallbackBidiHandler<ByteBuffer, ByteBuffer>(
                   [&, full](grpc::CallbackServerContext* context) {
                     return (new Streaming(backend, *context, full, method))->Start();
                   }));
      } else {
        MarkMethodRawCallback(i, new grpc::internal::CallbackUnaryHandler<ByteBuffer, ByteBuffer>(
                                     [&, full](grpc::CallbackServerContext* context,
                                               const ByteBuffer* in, ByteBuffer* out) {
                                       // gRPC owns the request but never reads it again, so it can
                                       // be used up.
                                       return (new Unary(backend, *context, full, method))
                                           ->Start(const_cast<ByteBuffer&>(*in), *out);
                                     }));
      }
    }
  }

 private:
  const std::vector<WholeMethod> methods_;
  std::deque<std::string> paths_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewWholeService(Backend& backend, const char* name,
                                               std::vector<WholeMethod> methods) {
  return std::make_unique<WholeService>(backend, name, std::move(methods));
}

}  // namespace tercet
