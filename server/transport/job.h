// Runs one message's items through the engine, for any job.
//
// A Job is a struct with:
//   Options, Item, Reply     the protobuf types of the options, an item and a result
//   Value                    the engine's result
//   kOperation, kField       its name in metrics, and the name of the items' field
//   kMaxItems                in one message
//   Items(request)           that field, of the unary or the streaming request
//   WorkBytes(options, items)  about what the work and its results take, beyond the items
//   Queues(items)            optional: false if the items run at once, and never wait in a queue
//   Run(engine, options, items, context)  a coroutine that gives the results, and uses up the items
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
#include "server/transport/service.h"
#include "server/transport/unpack.h"
#include "server/transport/wire.h"

namespace tercet {

// What protobuf can read, less room for the execution.
inline constexpr size_t kMaxResponseBytes = INT_MAX - (1 << 16);

// Measuring a message's memory takes time, so it is skipped up to this size, which cannot take
// much.
inline constexpr size_t kUnmeasuredBytes = 2 * kStreamMessageBytes;

inline constexpr size_t kItemBookkeepingBytes = 640;

using Responses = std::deque<grpc::ByteBuffer>;

inline size_t BytesOf(const Responses& responses) {
  size_t bytes = 0;
  for (const grpc::ByteBuffer& response : responses) bytes += response.Length();
  return bytes;
}

// gRPC's buffers do not come from `new`.
inline void ChargeForBytes(size_t bytes) {
  CountAllocation(static_cast<int64_t>(bytes));
  Checkpoint();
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
    ChargeForBytes(bytes);
    writer.Add(kResultsField, part, bytes);
  };
  // Reusing one message for every result saves most of a small result's allocations.
  typename Job::Reply reply;
  for (auto& result : results) {
    v1::Execution* const execution = reply.release_execution();
    reply.Clear();
    reply.set_allocated_execution(execution);
    if (result.status.ok()) {
      Job::ToReply(result.value, reply);
    } else {
      WriteItemError(result.status, *reply.mutable_error());
    }
    ToProto(result.execution, *reply.mutable_execution());
    if (stream) {
      ForEachFragment(reply, add);
    } else if (const size_t bytes = reply.ByteSizeLong();
               writer.size() + bytes < kMaxResponseBytes) {
      ChargeForBytes(bytes);
      writer.Add(kResultsField, reply, bytes);
    } else {
      return absl::ResourceExhaustedError(
          "results: they exceed the 2 GiB that a message can hold; use the streaming method");
    }
  }
  responses.push_back(writer.Finish(kExecutionField, results.empty() ? nullptr : &last));
  return responses;
}

// Reads one request message, within the limits. Before that, `reserve` gets an estimate of its
// memory.
template <typename Job, typename Request>
absl::StatusOr<Refusals> ReadItems(const Limits& limits, grpc::ByteBuffer& bytes, Request& request,
                                   absl::FunctionRef<absl::Status(size_t)> reserve) {
  const auto check_count = [](size_t items) {
    if (items <= Job::kMaxItems) return absl::OkStatus();
    return Invalid(Job::kField, ": the message has ", items, " items, over the limit of ",
                   Job::kMaxItems, "; stream them in smaller messages");
  };
  RETURN_IF_ERROR(Annotate(Unpack(bytes, limits.message_bytes), Job::kField));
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
  size_t bytes = 0;       // Of the items.
  size_t work_bytes = 0;  // Job::WorkBytes of them.
  bool stream = false;
  bool under_way = false;  // It is a stream's later message.
  CallContext context;
};

// Admits the load, runs it, and gives its responses. The context's account then holds just those.
template <typename Job>
Async<absl::StatusOr<Responses>> RunJob(Backend& backend, std::string_view method,
                                        Load<Job>& load) {
  Admission::Demand demand = {.method = BaseName(method),
                              .queue = Job::kOperation,
                              .bytes = load.bytes,
                              .memory_bytes = load.bytes + load.work_bytes,
                              .under_way = load.under_way};
  if constexpr (requires { load.options.model(); }) demand.subject = load.options.model();
  if constexpr (requires { Job::Queues(load.items); }) {
    if (!Job::Queues(load.items)) demand.queue = {};
  }
  if constexpr (requires { load.options.require_real_gpu(); })
    load.context.require_real_gpu = load.options.require_real_gpu();
  Admission& admission = backend.engine.admission();
  // Unlike `backend`, it outlives the work of a cancelled call.
  Metrics& metrics = backend.metrics;
  CO_ASSIGN_OR_RETURN(std::unique_ptr<Admission::Ticket> ticket,
                      admission.Admit(demand, load.context));
  // The engine makes each item's bookkeeping before any work is counted.
  const size_t each = sizeof(Result<typename Job::Value>) + kItemBookkeepingBytes;
  CO_RETURN_IF_ERROR(load.context.memory->Count(static_cast<int64_t>(each * load.items.size())));
  CO_ASSIGN_OR_RETURN(std::vector<Result<typename Job::Value>> results,
                      co_await Job::Run(backend.engine, load.options, load.items, load.context));
  ticket->MarkSucceeded();
  ticket.reset();
  load.items = {};
  for (const auto& [index, status] : load.refusals) results[index].status = status;
  metrics.RecordResults(Job::kOperation, results);
  Responses responses;
  CO_RETURN_IF_ERROR(load.context.Meter([&]() -> absl::Status {
    ASSIGN_OR_RETURN(responses, WriteResults<Job>(results, load.stream));
    return absl::OkStatus();
  }));
  results.clear();
  load.context.memory->Force(BytesOf(responses));
  co_return responses;
}

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_JOB_H_
