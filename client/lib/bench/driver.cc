#include "client/lib/bench/driver.h"

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <future>
#include <memory>
#include <utility>

#include "base/status.h"

namespace tercet::bench {
namespace {

using Clock = std::chrono::steady_clock;

// Each open call holds memory, and by default a server allows 10,000.
constexpr int kMaxOpenCalls = 20'000;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Driver {
 public:
  Driver(const Client& client, const Traffic& traffic, const Pace& pace)
      : client_(client), traffic_(traffic), pace_(pace), stub_(client.channel()) {}

  absl::StatusOr<Load> Run() {
    while (true) {
      if (SecondsToNext() <= 0 && Starting()) Start();
      if (open_ == 0 && !Starting()) break;
      // Replies are taken between starts, so that a backlog of starts is not in their times.
      Wait(Starting() ? std::clamp(SecondsToNext(), 0.0, 1.0) : 1);
    }
    RETURN_IF_ERROR(failure_);
    load_.offered_rate = pace_.seconds > 0 ? static_cast<double>(started_) / pace_.seconds : 0;
    load_.seconds = SecondsSince(start_);
    if (pace_.rate > 0) load_.seconds = std::max(load_.seconds, pace_.seconds);
    return std::move(load_);
  }

 private:
  struct Call {
    Clock::time_point start = Clock::now();
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer reply;
    grpc::Status status;
  };

  bool Starting() const {
    return failure_.ok() && (started_ == 0 || SecondsSince(start_) < pace_.seconds);
  }

  double SecondsToNext() const {
    if (pace_.rate == 0) return open_ < pace_.concurrency ? 0 : INFINITY;
    const double due = std::min(static_cast<double>(started_) / pace_.rate, pace_.seconds);
    return due - SecondsSince(start_);
  }

  void Start() {
    if (open_ == kMaxOpenCalls) {
      failure_ = Invalid(kMaxOpenCalls, " calls are open; lower --rate, or add --timeout");
      return;
    }
    auto* call = new Call;  // The queue gives it back.
    client_.Prepare(call->context);
    const grpc::ByteBuffer& request = traffic_.requests[started_++ % traffic_.requests.size()];
    call->reader = stub_.PrepareUnaryCall(&call->context, traffic_.path, request, &queue_);
    call->reader->StartCall();
    call->reader->Finish(&call->reply, &call->status, call);
    ++open_;
  }

  void Wait(double seconds) {
    const gpr_timespec until =
        gpr_time_from_micros(static_cast<int64_t>(seconds * 1e6), GPR_TIMESPAN);
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, until) != grpc::CompletionQueue::GOT_EVENT) return;
    --open_;
    const std::unique_ptr<Call> call(static_cast<Call*>(tag));
    failure_.Update(Count(*call));
  }

  absl::Status Count(Call& call) {
    const double seconds = SecondsSince(call.start);
    if (call.status.ok()) {
      load_.latencies.push_back(seconds);
      return traffic_.count(call.reply, load_);
    }
    load_.last_failure = client_.Explain(call.status);
    if (absl::IsDeadlineExceeded(load_.last_failure)) {
      ++load_.late;
    } else if (absl::IsUnavailable(load_.last_failure) &&
               client_.channel()->GetState(false) == GRPC_CHANNEL_READY) {
      load_.refusals.push_back(seconds);
    } else {
      return load_.last_failure;
    }
    return absl::OkStatus();
  }

  const Client& client_;
  const Traffic& traffic_;
  const Pace pace_;
  grpc::GenericStub stub_;
  grpc::CompletionQueue queue_;
  const Clock::time_point start_ = Clock::now();
  size_t started_ = 0;
  int open_ = 0;
  Load load_;
  absl::Status failure_;
};

}  // namespace

absl::StatusOr<Load> Measure(Client& client, const Traffic& traffic, const Pace& pace) {
  RETURN_IF_ERROR(Driver(client, traffic, {}).Run().status());
  ASSIGN_OR_RETURN(v1::GetStatusResponse before, client.GetStatus());
  auto run = std::async(std::launch::async, [&] { return Driver(client, traffic, pace).Run(); });
  // The server notices that an energy counter has wrapped only when it is asked.
  while (run.wait_for(std::chrono::seconds(10)) == std::future_status::timeout)
    client.GetStatus().IgnoreError();
  ASSIGN_OR_RETURN(Load load, run.get());
  if (load.latencies.empty()) return load;
  std::ranges::sort(load.latencies);
  std::ranges::sort(load.refusals);
  load.before = std::move(before);
  ASSIGN_OR_RETURN(load.after, client.GetStatus());
  return load;
}

}  // namespace tercet::bench
