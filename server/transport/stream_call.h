// The streaming form of any job.

#ifndef TERCET_SERVER_TRANSPORT_STREAM_CALL_H_
#define TERCET_SERVER_TRANSPORT_STREAM_CALL_H_

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "base/status.h"
#include "server/transport/job.h"
#include "server/transport/stream_input.h"

namespace tercet {

// Each request message becomes one engine call. Several run at once, and their
// results go out in order. Reading pauses while too much is unanswered, so a
// client that does not read holds only a bounded amount.
template <typename Job, typename Request>
class StreamCall : public std::enable_shared_from_this<StreamCall<Job, Request>> {
 public:
  static Async<absl::Status> Serve(Rpc& rpc) {
    Callback<absl::Status> ended([&](std::function<void(absl::Status)> finish) {
      const auto self = std::make_shared<StreamCall>(rpc, std::move(finish));
      rpc.OnCancel([self] { self->Update([&] { self->broken_ = true; }); });
      self->Update([] {});
    });
    co_return co_await ended;
  }

  StreamCall(Rpc& rpc, std::function<void(absl::Status)> finish)
      : rpc_(rpc), finish_(std::move(finish)), input_(rpc) {}

 private:
  static constexpr size_t kWindowMessages = 8;
  using Slot = StreamSlot<Job>;
  using enum Rpc::Wait;

  void OnReadDone(bool ok) {
    const absl::StatusOr<std::shared_ptr<Slot>> slot = ok ? input_.Take(request_) : nullptr;
    Update([&] {
      reading_ = false;
      joining_ = input_.joining();
      if (!writing_) wait_ = kServer;
      if (!ok) return EndInput(input_.CheckEnd());
      if (!slot.ok()) return EndInput(slot.status());
      if ((*slot)->items.empty()) return;
      if (!slots_.empty()) (*slot)->context.priority = Priority::kBulk;
      slots_.push_back(*slot);
      window_bytes_ += (*slot)->bytes;
    });
  }

  void OnWriteDone(bool ok) {
    Update([&] {
      writing_ = false;
      wait_ = kServer;
      broken_ = broken_ || !ok;
    });
  }

  void Submit(const std::shared_ptr<Slot>& slot) {
    Spawn(RunJob<Job>(rpc_.backend(), rpc_.method(), *slot),
          [self = this->shared_from_this(), slot](absl::StatusOr<Responses> responses) {
            self->Update([&] {
              slot->status = responses.status();
              if (responses.ok()) slot->responses = std::move(*responses);
              slot->answered = true;
            });
          });
  }

  // Needs the mutex.
  void EndInput(const absl::Status& status) {
    input_ended_ = true;
    input_status_ = status;
  }

  // Changes the state under the mutex, then takes every step that has become possible.
  // gRPC and the engine are called without the mutex, and by one thread at a time,
  // so that nothing can follow Finish.
  template <typename Change>
  void Update(const Change& change) {
    const auto keep = this->shared_from_this();  // It outlives the lock.
    std::unique_lock lock(mutex_);
    change();
    if (std::exchange(stepping_, true)) return;
    while (const std::function<void()> step = NextStep()) {
      lock.unlock();
      step();
      lock.lock();
    }
    stepping_ = false;
    if (finished_) return;
    const Rpc::Wait idle = joining_ ? kClientWithMemory : kClient;
    const Rpc::Wait wait = writing_ ? kClientWithMemory : (slots_.empty() ? idle : kServer);
    if (std::exchange(wait_, wait) != wait || wait == kServer) rpc_.WaitFor(wait);
  }

  // Needs the mutex.
  std::function<void()> NextStep() {
    if (finished_) return nullptr;
    if (!writing_) {
      while (!slots_.empty() && slots_.front()->answered && slots_.front()->status.ok() &&
             slots_.front()->responses.empty()) {
        window_bytes_ -= slots_.front()->bytes;
        slots_.pop_front();
      }
      if (broken_) return FinishStep(absl::CancelledError("the client went away"));
      if (slots_.empty() && input_ended_) return FinishStep(input_status_);
      if (!slots_.empty() && slots_.front()->answered) {
        Slot& slot = *slots_.front();
        if (!slot.status.ok()) return FinishStep(slot.status);
        response_.Swap(&slot.responses.front());
        slot.responses.pop_front();
        writing_ = true;
        return [this] {
          rpc_.StartWrite(response_,
                          std::bind_front(&StreamCall::OnWriteDone, this->shared_from_this()));
        };
      }
    }
    if (broken_) return nullptr;
    const size_t window = rpc_.backend().limits.window_bytes;
    if (!slots_.empty() && !slots_.back()->submitted) {
      // An item larger than the window waits for those before it, since only an empty queue is sure
      // to admit it.
      if (slots_.size() > 1 && slots_.back()->bytes > window) return nullptr;
      Slot& last = *slots_.back();
      // If there is no memory for it, it also waits, since those before it may hold that memory.
      const absl::Status room = last.memory.Resize(last.bytes + last.work_bytes);
      if (!room.ok() && slots_.size() > 1) return nullptr;
      if (!room.ok()) return FinishStep(room);
      last.submitted = true;
      return [this, slot = slots_.back()] { Submit(slot); };
    }
    if (reading_ || input_ended_ || slots_.size() >= kWindowMessages || window_bytes_ >= window)
      return nullptr;
    reading_ = true;
    return [this] {
      rpc_.StartRead(request_, std::bind_front(&StreamCall::OnReadDone, this->shared_from_this()));
    };
  }

  std::function<void()> FinishStep(const absl::Status& status) {
    finished_ = true;
    return [this, status] {
      rpc_.Cancel();
      finish_(status);
    };
  }

  Rpc& rpc_;  // Once the call has finished, only a read that was under way may use it.
  const std::function<void(absl::Status)> finish_;
  grpc::ByteBuffer response_;  // Being written.

  // Only reads use these, one at a time.
  grpc::ByteBuffer request_;
  StreamInput<Job, Request> input_;

  std::mutex mutex_;
  std::deque<std::shared_ptr<Slot>> slots_;
  size_t window_bytes_ = 0;
  absl::Status input_status_;
  Rpc::Wait wait_ = kServer;
  bool joining_ = false;
  bool input_ended_ = false;
  bool reading_ = false;
  bool writing_ = false;
  bool broken_ = false;
  bool stepping_ = false;
  bool finished_ = false;
};

}  // namespace tercet

#endif  // TERCET_SERVER_TRANSPORT_STREAM_CALL_H_
