// A gRPC service whose methods take and give bytes.

#ifndef TERCET_SERVER_TRANSPORT_SERVICE_H_
#define TERCET_SERVER_TRANSPORT_SERVICE_H_

#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "server/backend.h"

namespace tercet {

using StreamReactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

// The name that both forms of a method share: "Parse" for "StreamParse".
constexpr std::string_view BaseName(std::string_view method) {
  constexpr std::string_view kPrefix = "Stream";
  return method.substr(method.starts_with(kPrefix) ? kPrefix.size() : 0);
}

// A call, as it arrives.
struct Arrival {
  Backend& backend;
  grpc::CallbackServerContext& context;
  std::string_view method;
};

// `unary` may use up its request. `stream` also serves "Stream" + name.
struct Method {
  std::string_view name;
  std::function<grpc::ServerUnaryReactor*(const Arrival&, grpc::ByteBuffer& request,
                                          grpc::ByteBuffer& response)>
      unary;
  std::function<StreamReactor*(const Arrival&)> stream;
};

// `methods` must cover the service of this full name. `backend` outlives it.
std::unique_ptr<grpc::Service> NewService(Backend& backend, const std::string& name,
                                          std::vector<Method> methods);

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_SERVICE_H_
