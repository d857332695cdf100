// Runs one message's items through the engine, for any job.
//
// A Job is a struct with:
//   Options, Item, Reply     the protobuf types of the options, an item and a result
//   Value                    the engine's result
//   kOperation, kField       its name in metrics, and the name of the items' field
//   kMaxItems                in one message
//   Items(request)           that field, of the unary or the streaming request
//   WorkBytes(options, items)  about what the work and its results take, beyond the items
//   Submit(engine, options, items, call options, done)
//   ToReply(value, reply)

#ifndef TERCET_SERVER_TRANSPORT_JOB_H_
#define TERCET_SERVER_TRANSPORT_JOB_H_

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
#include "server/transport/call_state.h"
#include "server/transport/unpack.h"
#include "server/transport/wire.h"

namespace tercet {

// What protobuf can read, less room for the execution.
inline constexpr size_t kMaxResponseBytes = INT_MAX - (1 << 16);

// Measuring a message takes time, and one of up to this size cannot come to much.
inline constexpr size_t kUnmeasuredBytes = 2 * kStreamMessageBytes;

using Responses = std::deque<grpc::ByteBuffer>;

inline size_t BytesOf(const Responses& responses) {
  size_t bytes = 0;
  for (const grpc::ByteBuffer& response : responses) bytes += response.Length();
  return bytes;
}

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
               writer.size() + bytes < kMaxResponseBytes) {
      writer.Add(kResultsField, reply, bytes);
    } else {
      return absl::ResourceExhaustedError(
          "results: they exceed the 2 GiB that a message can hold; use the streaming method");
    }
  }
  responses.push_back(writer.Finish(kExecutionField, results.empty() ? nullptr : &last));
  return responses;
}

// Reads one request message, within the limits. `reserve` is first told about what it will take.
template <typename Job, typename Request>
absl::StatusOr<Refusals> ReadItems(const CallState& call, grpc::ByteBuffer& bytes, Request& request,
                                   absl::FunctionRef<absl::Status(size_t)> reserve) {
  const auto check_count = [](size_t items) {
    if (items <= Job::kMaxItems) return absl::OkStatus();
    return Invalid(Job::kField, ": the message has ", items, " items, over the limit of ",
                   Job::kMaxItems, "; stream them in smaller messages");
  };
  RETURN_IF_ERROR(Annotate(Unpack(bytes, call.backend().limits.message_bytes), Job::kField));
  Footprint size = {bytes.Length()};
  if (size.bytes > kUnmeasuredBytes) {
    ASSIGN_OR_RETURN(size, Annotate(Measure(bytes, *Request::descriptor()), Job::kField));
    RETURN_IF_ERROR(check_count(size.items));
  }
  RETURN_IF_ERROR(reserve(size.bytes));
  ASSIGN_OR_RETURN(Refusals refusals, ReadRequest(bytes, request));
  RETURN_IF_ERROR(check_count(Job::Items(request)->size()));
  return refusals;
}

// The items of one message, on their way to the engine.
template <typename Job>
struct Load {
  typename Job::Options options;
  google::protobuf::RepeatedPtrField<typename Job::Item> items;
  Refusals refusals;
  size_t bytes = 0;  // Of the items.
  bool stream = false;
  bool continues = false;  // It is a stream's later message, which is never refused for time.
  Priority priority = Priority::kUnspecified;  // The options outrank it.
};

// Uses up `load`. `done` runs on any thread, possibly at once.
template <typename Job>
void RunJob(const CallState& call, Load<Job>& load,
            std::function<void(absl::StatusOr<Responses>)> done) {
  std::string_view model;
  if constexpr (requires { load.options.model(); }) model = load.options.model();
  auto admitted = call.AdmitWork(model, load.bytes, load.continues);
  if (!admitted.ok()) return done(admitted.status());
  std::shared_ptr<Forecast::Ticket> ticket = *std::move(admitted);
  CallContext options = call.options();
  options.priority = load.priority;
  options.busy_seconds = &ticket->busy_seconds;
  if constexpr (requires { load.options.require_real_gpu(); })
    options.require_real_gpu = load.options.require_real_gpu();
  using Results = std::vector<Result<typename Job::Value>>;
  auto convert = [&metrics = call.backend().metrics, stream = load.stream,
                  refusals = std::move(load.refusals), ticket = std::move(ticket),
                  done = std::move(done)](absl::StatusOr<Results> results) mutable {
    ticket->succeeded = results.ok();
    ticket.reset();  // Once the call is done, the server may go.
    if (!results.ok()) return done(results.status());
    for (const auto& [index, status] : refusals) (*results)[index].status = status;
    metrics.RecordResults(Job::kOperation, *results);
    done(WriteResults<Job>(*results, stream));
  };
  Job::Submit(call.backend().engine, load.options, load.items, std::move(options),
              std::move(convert));
}

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_JOB_H_
