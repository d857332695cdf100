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

#include "server/rpc/call_state.h"

namespace tercet {

template <typename Job>
struct Replies {
  google::protobuf::RepeatedPtrField<typename Job::Reply> results;
  v1::Execution last;  // Of the item that finished last.
};

// Items that the server refused before the engine saw them, by index. Each is submitted empty.
using Refusals = std::vector<std::pair<int, absl::Status>>;

// Uses up `items`. `done` runs on any thread, possibly at once.
template <typename Job>
void RunJob(const CallState& call, const typename Job::Options& options,
            google::protobuf::RepeatedPtrField<typename Job::Item>& items, Refusals refusals,
            std::function<void(absl::StatusOr<Replies<Job>>)> done) {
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
  Job::Submit(call.backend().engine, options, items, call.options(), std::move(convert));
}

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_JOB_H_
