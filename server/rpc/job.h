// Runs one message's items through the engine, for any job.
//
// A Job is a struct with:
//   Options, Item, Reply     the protobuf types of the options, an item and a result
//   Value                    the engine's result
//   kOperation, kField       its name in metrics, and the name of the items' field
//   kMaxItems                in one message
//   Items(request)           that field, of the unary or the streaming request
//   Submit(engine, options, items, call options, done)
//   ToReply(value, reply)

#ifndef TERCET_SERVER_RPC_JOB_H_
#define TERCET_SERVER_RPC_JOB_H_

#include <google/protobuf/repeated_ptr_field.h>

#include <functional>
#include <utility>
#include <vector>

#include "base/status.h"
#include "server/rpc/call_state.h"
#include "server/rpc/wire.h"

namespace tercet {

template <typename Job>
struct Replies {
  google::protobuf::RepeatedPtrField<typename Job::Reply> results;
  v1::Execution last;  // Of the item that finished last.
};

// Reads one request message, within the limits.
template <typename Job, typename Request>
absl::StatusOr<Refusals> ReadItems(const CallState& call, grpc::ByteBuffer& bytes,
                                   Request& request) {
  if (const size_t limit = call.backend().limits.message_bytes; bytes.Length() > limit) {
    return absl::ResourceExhaustedError(Cat(Job::kField, ": the message has ", bytes.Length(),
                                            " bytes, and --max-message-bytes is ", limit,
                                            "; stream it in smaller messages"));
  }
  ASSIGN_OR_RETURN(Refusals refusals, ReadRequest(bytes, request));
  const int items = Job::Items(request)->size();
  if (items <= Job::kMaxItems) return refusals;
  return Invalid(Job::kField, ": the message has ", items, " items, over the limit of ",
                 Job::kMaxItems, "; stream them in smaller messages");
}

// Uses up `items`. Their options outrank `priority`. `done` runs on any thread, possibly at once.
template <typename Job>
void RunJob(const CallState& call, const typename Job::Options& options,
            google::protobuf::RepeatedPtrField<typename Job::Item>& items, Refusals refusals,
            Priority priority, std::function<void(absl::StatusOr<Replies<Job>>)> done) {
  using Results = std::vector<Result<typename Job::Value>>;
  Metrics& metrics = call.backend().metrics;
  auto convert = [&metrics, refusals = std::move(refusals),
                  done = std::move(done)](absl::StatusOr<Results> results) {
    if (!results.ok()) return done(results.status());
    for (const auto& [index, status] : refusals) (*results)[index].status = status;
    Replies<Job> replies;
    std::vector<Metrics::Item> seen;
    seen.reserve(results->size());
    const Execution* last = nullptr;
    const auto end = [](const Execution& at) { return at.queue_seconds + at.compute_seconds; };
    for (auto& result : *results) {
      typename Job::Reply& reply = *replies.results.Add();
      result.status.ok() ? Job::ToReply(result.value, reply)
                         : ToProto(result.status, *reply.mutable_error());
      ToProto(result.execution, *reply.mutable_execution());
      seen.push_back({result.execution, !result.status.ok()});
      if (last == nullptr || end(result.execution) > end(*last)) last = &result.execution;
    }
    if (last != nullptr) ToProto(*last, replies.last);
    metrics.RecordItems(Job::kOperation, seen);
    done(std::move(replies));
  };
  bool real_gpu = false;
  if constexpr (requires { options.require_real_gpu(); }) real_gpu = options.require_real_gpu();
  const CallOptions call_options = {call.options().deadline, call.options().cancelled, real_gpu,
                                    priority, &call};
  Job::Submit(call.backend().engine, options, items, call_options, std::move(convert));
}

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_JOB_H_
