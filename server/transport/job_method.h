// Serves a job whose items fail alone, in its unary and streaming forms.

#ifndef TERCET_SERVER_TRANSPORT_JOB_METHOD_H_
#define TERCET_SERVER_TRANSPORT_JOB_METHOD_H_

#include <algorithm>
#include <functional>
#include <string_view>

#include "server/transport/job.h"
#include "server/transport/service.h"
#include "server/transport/stream_call.h"

namespace tercet {

template <typename Job, typename Request>
absl::Status ReadUnaryLoad(Rpc& rpc, grpc::ByteBuffer& bytes, Load<Job>& load) {
  Request request;
  const auto reserve = [&](size_t size) { return rpc.memory().Resize(load.bytes = size); };
  ASSIGN_OR_RETURN(load.refusals, ReadItems<Job>(rpc.backend().limits, bytes, request, reserve));
  load.items.Swap(Job::Items(request));
  if (request.has_options()) load.options.Swap(request.mutable_options());
  if (std::any_of(load.items.begin(), load.items.end(), std::mem_fn(&Job::Item::continued)))
    return Invalid(Job::kField, ": `continued` is only for streams");
  load.work_bytes = Job::WorkBytes(load.options, load.items);
  load.context = rpc.context();
  load.context.memory = &rpc.memory();
  return absl::OkStatus();
}

template <typename Job, typename Request>
Async<absl::Status> ServeUnaryJob(Rpc& rpc) {
  grpc::ByteBuffer bytes;
  CO_RETURN_IF_ERROR(co_await rpc.ReadRequest(bytes));
  Load<Job> load;
  CO_RETURN_IF_ERROR(ReadUnaryLoad<Job, Request>(rpc, bytes, load));
  CO_ASSIGN_OR_RETURN(Responses responses, co_await RunJob<Job>(rpc.backend(), rpc.method(), load));
  rpc.reply().Swap(&responses.front());
  co_return absl::OkStatus();
}

template <typename Job, typename Request, typename StreamRequest>
Method JobMethod(std::string_view name) {
  return {name, ServeUnaryJob<Job, Request>, StreamCall<Job, StreamRequest>::Serve};
}

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_JOB_METHOD_H_
