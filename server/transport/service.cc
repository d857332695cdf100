#include "server/transport/service.h"

#include <google/protobuf/descriptor.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>

#include <algorithm>
#include <deque>
#include <string>
#include <utility>

#include "base/status.h"

namespace tercet {
namespace {

using grpc::ByteBuffer;
using grpc::CallbackServerContext;
using grpc::internal::RpcMethod;

// It registers its methods as gRPC's generated code does, but by name.
class NamedService : public grpc::Service {
 public:
  NamedService(Backend& backend, const std::string& name, std::vector<Method> methods)
      : methods_(std::move(methods)) {
    const auto& service =
        *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
    for (int i = 0; i < service.method_count(); ++i) {
      const std::string_view full = service.method(i)->name();
      const bool streams = service.method(i)->server_streaming();
      const Method& method = *std::ranges::find(methods_, BaseName(full), &Method::name);
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_.emplace_back(Cat("/", name, "/", full)).c_str(),
          streams ? RpcMethod::BIDI_STREAMING : RpcMethod::NORMAL_RPC, nullptr));
      if (streams) {
        const auto start = [&, full](CallbackServerContext* context) {
          return method.stream({backend, *context, full});
        };
        MarkMethodRawCallback(
            i, new grpc::internal::CallbackBidiHandler<ByteBuffer, ByteBuffer>(start));
      } else {
        // gRPC owns the request but never reads it again, so it can be used up.
        const auto start = [&, full](CallbackServerContext* context, const ByteBuffer* in,
                                     ByteBuffer* out) {
          return method.unary({backend, *context, full}, const_cast<ByteBuffer&>(*in), *out);
        };
        MarkMethodRawCallback(
            i, new grpc::internal::CallbackUnaryHandler<ByteBuffer, ByteBuffer>(start));
      }
    }
  }

 private:
  const std::vector<Method> methods_;
  std::deque<std::string> paths_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewService(Backend& backend, const std::string& name,
                                          std::vector<Method> methods) {
  return std::make_unique<NamedService>(backend, name, std::move(methods));
}

}  // namespace tercet
