// Serves methods whose request stands or falls as a whole, in their unary and streaming forms.

#ifndef TERCET_SERVER_TRANSPORT_WHOLE_CALLS_H_
#define TERCET_SERVER_TRANSPORT_WHOLE_CALLS_H_

#include <google/protobuf/message.h>

#include <functional>
#include <string_view>

#include "engine/runtime/async.h"
#include "server/transport/service.h"

namespace tercet {

// Parses `bytes`, once the call has been charged for `copies` of the message. Returns the size of
// its bytes, uncompressed.
absl::StatusOr<size_t> ChargeAndParse(Rpc& rpc, grpc::ByteBuffer& bytes,
                                      google::protobuf::Message& message, size_t copies = 1);

struct WholeHandler {
  using Message = google::protobuf::Message;

  std::string_view queue;
  const Message* request;
  const Message* response;
  std::function<Async<absl::Status>(Backend&, Message&, Message&, const CallContext&)> run;
};

Method WholeMethod(std::string_view name, const WholeHandler& handler);

// `queue`, a string literal, is the job whose --max-queue-bytes its requests count against. It is
// empty for a method that never waits behind others. `handler` may use up its request.
template <typename Request, typename Response>
Method WholeMethod(std::string_view name, std::string_view queue,
                   Async<absl::Status> (*handler)(Backend&, Request&, Response&,
                                                  const CallContext&)) {
  const auto run = [handler](Backend& backend, WholeHandler::Message& in,
                             WholeHandler::Message& out, const CallContext& context) {
    return handler(backend, static_cast<Request&>(in), static_cast<Response&>(out), context);
  };
  return WholeMethod(name,
                     {queue, &Request::default_instance(), &Response::default_instance(), run});
}

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_WHOLE_CALLS_H_
