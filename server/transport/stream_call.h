// The streaming form of any job.

#ifndef TERCET_SERVER_TRANSPORT_STREAM_CALL_H_
#define TERCET_SERVER_TRANSPORT_STREAM_CALL_H_

#include <grpcpp/support/server_callback.h>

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
class StreamCall : public StreamReactor {
 public:
  static StreamCall* Start(const Arrival& arrival) {
    const std::shared_ptr<StreamCall> self(new StreamCall(arrival));
    self->self_ = self;
    self->Update([&] {
      if (const absl::Status status = self->call_.admission(); !status.ok()) self->EndInput(status);
    });
    return self.get();
  }

 private:
  static constexpr size_t kWindowMessages = 8;
  using Slot = StreamSlot<Job>;

  explicit StreamCall(const Arrival& arrival) : call_(arrival), input_(call_) {}

  void OnReadDone(bool ok) override {
    const absl::StatusOr<std::shared_ptr<Slot>> slot = ok ? input_.Take(request_) : nullptr;
    Update([&] {
      reading_ = false;
      joining_ = input_.joining();
      if (!writing_) wait_ = Gate::Wait::kServer;
      if (!ok) return EndInput(input_.CheckEnd());
      if (!slot.ok()) return EndInput(slot.status());
      if ((*slot)->items.empty()) return;
      if (!slots_.empty()) (*slot)->priority = Priority::kBulk;
      slots_.push_back(*slot);
      window_bytes_ += (*slot)->bytes;
    });
  }

  void OnWriteDone(bool ok) override {
    Update([&] {
      writing_ = false;
      wait_ = Gate::Wait::kServer;
      broken_ = broken_ || !ok;
    });
  }

  void OnCancel() override {
    Update([&] { broken_ = true; });
  }

  void OnDone() override {
    input_.Drop();
    call_.Release();
    // It outlives the lock. Engine callbacks may hold the object longer.
    std::shared_ptr<StreamCall> self;
    const std::lock_guard lock(mutex_);
    self.swap(self_);
  }

  void Submit(const std::shared_ptr<Slot>& slot, const std::shared_ptr<StreamCall>& self) {
    RunJob<Job>(call_, *slot, [self, slot](absl::StatusOr<Responses> responses) {
      if (responses.ok()) slot->responses = std::move(*responses);
      slot->lease.Force(BytesOf(slot->responses));
      self->Update([&] {
        slot->status = responses.status();
        slot->answered = true;
      });
    });
    slot->items = {};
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
    std::shared_ptr<StreamCall> self;  // Outlives the lock.
    std::unique_lock lock(mutex_);
    self = self_;
    change();
    if (std::exchange(stepping_, true)) return;
    while (const std::function<void()> step = NextStep(self)) {
      lock.unlock();
      step();
      lock.lock();
    }
    stepping_ = false;
    using enum Gate::Wait;
    const Gate::Wait idle = joining_ ? kClientWithMemory : kClient;
    const Gate::Wait wait = writing_ ? kClientWithMemory : (slots_.empty() ? idle : kServer);
    if (std::exchange(wait_, wait) != wait || wait == kServer) call_.WaitFor(wait);
  }

  // Needs the mutex.
  std::function<void()> NextStep(const std::shared_ptr<StreamCall>& self) {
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
        return [this] { this->StartWrite(&response_); };
      }
    }
    if (broken_) return nullptr;
    const size_t window = call_.backend().limits.window_bytes;
    if (!slots_.empty() && !slots_.back()->submitted) {
      // A huge item waits for those before it, since only an empty queue is sure to take it.
      if (slots_.size() > 1 && slots_.back()->bytes > window) return nullptr;
      Slot& last = *slots_.back();
      // So does one that finds no memory, which those before it may hold.
      const absl::Status room = last.lease.Resize(last.bytes + last.work_bytes);
      if (!room.ok() && slots_.size() > 1) return nullptr;
      if (!room.ok()) return FinishStep(room);
      last.submitted = true;
      return [this, &self, slot = slots_.back()] { Submit(slot, self); };
    }
    if (reading_ || input_ended_ || slots_.size() >= kWindowMessages || window_bytes_ >= window)
      return nullptr;
    reading_ = true;
    return [this] { this->StartRead(&request_); };
  }

  std::function<void()> FinishStep(const absl::Status& status) {
    finished_ = true;
    call_.Cancel();
    return [this, status] { this->Finish(call_.End(status)); };
  }

  CallState call_;
  grpc::ByteBuffer response_;  // Being written.

  // Only reads use these, one at a time.
  grpc::ByteBuffer request_;
  StreamInput<Job, Request> input_;

  std::mutex mutex_;
  std::shared_ptr<StreamCall> self_;  // gRPC's share.
  std::deque<std::shared_ptr<Slot>> slots_;
  size_t window_bytes_ = 0;
  absl::Status input_status_;
  Gate::Wait wait_ = Gate::Wait::kServer;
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
