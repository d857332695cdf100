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

#include <algorithm>
#include <climits>
#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "base/status.h"
#include "proto/fragments.h"
#include "proto/item_bytes.h"
#include "server/rpc/call_state.h"
#include "server/rpc/wire.h"

namespace tercet {

// What protobuf can read, less room for the execution.
inline constexpr size_t kMostResponseBytes = INT_MAX - (1 << 16);

using Responses = std::deque<grpc::ByteBuffer>;

// A stream gets messages of about kStreamMessageBytes, and a unary call just one.
template <typename Job>
absl::StatusOr<Responses> WriteResults(std::vector<Result<typename Job::Value>>& results,
                                       bool stream) {
  const auto end = [](const auto& one) {
    return one.execution.queue_seconds + one.execution.compute_seconds;
  };
  v1::Execution last;
  if (!results.empty()) ToProto(std::ranges::max_element(results, {}, end)->execution, last);
  Responses responses;
  MessageWriter writer;
  const auto add = [&](const typename Job::Reply& part, size_t bytes) {
    if (writer.size() > 0 && writer.size() + bytes > kStreamMessageBytes)
      responses.push_back(writer.Finish(kExecutionField, &last));
    writer.Add(kResultsField, part, bytes);
  };
  // One message serves them all, which saves most of a small result's allocations.
  typename Job::Reply reply;
  for (auto& result : results) {
    v1::Execution* const execution = reply.release_execution();
    reply.Clear();
    reply.set_allocated_execution(execution);
    result.status.ok() ? Job::ToReply(result.value, reply)
                       : ToProto(result.status, *reply.mutable_error());
    ToProto(result.execution, *reply.mutable_execution());
    if (stream) {
      ForEachFragment(reply, add);
    } else if (const size_t bytes = reply.ByteSizeLong();
               writer.size() + bytes < kMostResponseBytes) {
      writer.Add(kResultsField, reply, bytes);
    } else {
      return absl::ResourceExhaustedError(
          "results: they exceed the 2 GiB that a message can hold; use the streaming method");
    }
  }
  responses.push_back(writer.Finish(kExecutionField, results.empty() ? nullptr : &last));
  return responses;
}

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
            bool stream, Priority priority, std::function<void(absl::StatusOr<Responses>)> done) {
  using Results = std::vector<Result<typename Job::Value>>;
  Metrics& metrics = call.backend().metrics;
  auto convert = [&metrics, stream, refusals = std::move(refusals),
                  done = std::move(done)](absl::StatusOr<Results> results) {
    if (!results.ok()) return done(results.status());
    for (const auto& [index, status] : refusals) (*results)[index].status = status;
    metrics.RecordResults(Job::kOperation, *results);
    done(WriteResults<Job>(*results, stream));
  };
  bool real_gpu = false;
  if constexpr (requires { options.require_real_gpu(); }) real_gpu = options.require_real_gpu();
  const CallOptions call_options = {call.options().deadline, call.options().cancelled, real_gpu,
                                    priority, &call};
  Job::Submit(call.backend().engine, options, items, call_options, std::move(convert));
}

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_JOB_H_
