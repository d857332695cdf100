// Serves methods whose request stands or falls as a whole, in their unary and streaming forms.

#ifndef TERCET_SERVER_RPC_WHOLE_CALLS_H_
#define TERCET_SERVER_RPC_WHOLE_CALLS_H_

#include <google/protobuf/message.h>
#include <grpcpp/impl/service_type.h>

#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/scheduler/async.h"
#include "server/rpc/backend.h"

namespace tercet {

struct WholeMethod {
  using Message = google::protobuf::Message;

  // `handler` may use up its request.
  template <typename Request, typename Response>
  WholeMethod(std::string_view name,
              Async<absl::Status> (*handler)(Backend&, Request&, Response&, const CallOptions&))
      : name(name),
        request(&Request::default_instance()),
        response(&Response::default_instance()),
        run([handler](Backend& backend, Message& in, Message& out, const CallOptions& options) {
          return handler(backend, static_cast<Request&>(in), static_cast<Response&>(out), options);
        }) {}

  std::string_view name;  // It also serves "Stream" + name.
  const Message* request;
  const Message* response;
  std::function<Async<absl::Status>(Backend&, Message&, Message&, const CallOptions&)> run;
};

// `methods` must cover the service of this full name.
std::unique_ptr<grpc::Service> NewWholeService(Backend& backend, const char* name,
                                               std::vector<WholeMethod> methods);

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_WHOLE_CALLS_H_
