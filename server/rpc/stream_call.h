// The streaming form of any job.

#ifndef TERCET_SERVER_RPC_STREAM_CALL_H_
#define TERCET_SERVER_RPC_STREAM_CALL_H_

#include <grpcpp/support/server_callback.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "proto/fragments.h"
#include "server/rpc/job.h"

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

  // One request message, from its arrival until its last reply is written.
  struct Slot : Load<Job> {
    explicit Slot(MemoryBudget& budget) : Load<Job>{.stream = true}, lease(budget) {}

    MemoryLease lease;
    size_t work_bytes = 0;
    bool submitted = false;
    bool answered = false;
    absl::Status status;  // An error ends the stream, after the slots before it.
    Responses responses;
  };

  explicit StreamCall(const Arrival& arrival)
      : call_(arrival), joiner_lease_(arrival.backend.engine.memory()) {}

  void OnReadDone(bool ok) override {
    const absl::StatusOr<std::shared_ptr<Slot>> slot = ok ? TakeRequest() : EndOfRequests();
    if (ok && slot.ok()) (*slot)->work_bytes = Job::WorkBytes((*slot)->options, (*slot)->items);
    Update([&] {
      reading_ = false;
      joining_ = item_bytes_ > 0;
      if (!writing_) wait_ = Gate::Wait::kServer;
      if (!slot.ok() || !ok) return EndInput(slot.status());
      if ((*slot)->items.empty()) return;
      if (!slots_.empty()) (*slot)->priority = Priority::kBulk;
      (*slot)->continues = std::exchange(started_, true);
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
    joiner_ = {};
    joiner_lease_.Force(0);
    call_.Release();
    // It outlives the lock. Engine callbacks may hold the object longer.
    std::shared_ptr<StreamCall> self;
    const std::lock_guard lock(mutex_);
    self.swap(self_);
  }

  absl::StatusOr<std::shared_ptr<Slot>> EndOfRequests() const {
    if (item_bytes_ == 0) return nullptr;
    return Invalid(Job::kField, ": the stream ended in an item that has `continued` set");
  }

  absl::StatusOr<std::shared_ptr<Slot>> TakeRequest() {
    Request request;
    auto slot = std::make_shared<Slot>(call_.backend().engine.memory());
    size_t bytes = 0;
    // A stream under way is not failed for a usual message. It reads no more until that has run.
    const auto reserve = [&](size_t size) {
      bytes = size;
      if (!started_ || size > kUnmeasuredBytes) return slot->lease.Resize(size);
      slot->lease.Force(size);
      return absl::OkStatus();
    };
    ASSIGN_OR_RETURN(const Refusals unreadable, ReadItems<Job>(call_, request_, request, reserve));
    if (request.has_options()) options_ = request.options();
    slot->options = options_;
    const size_t limit = call_.backend().limits.item_bytes;
    auto& items = *Job::Items(request);
    if (item_bytes_ == 0 && unreadable.empty() && bytes + sizeof(typename Job::Item) <= limit &&
        std::none_of(items.begin(), items.end(), std::mem_fn(&Job::Item::continued))) {
      slot->bytes = bytes + items.size() * sizeof(typename Job::Item);
      slot->items.Swap(&items);
      return slot;
    }
    auto refusal = unreadable.begin();
    for (int index = 0; typename Job::Item & fragment : items) {
      const bool last = !fragment.continued();
      if (refusal != unreadable.end() && refusal->first == index) item_status_ = refusal++->second;
      ++index;
      item_bytes_ += fragment.ByteSizeLong() + sizeof(fragment);
      if (item_bytes_ > limit) {
        item_status_.Update(absl::ResourceExhaustedError(
            Cat(Job::kField, ": the item is larger than --max-item-bytes, which is ", limit)));
      }
      if (item_status_.ok() && (!last || joiner_lease_.bytes() > 0)) {
        item_status_ = joiner_lease_.Resize(2 * item_bytes_);  // Joining copies it.
        if (absl::IsUnavailable(item_status_)) return item_status_;
      }
      if (last || !item_status_.ok()) joiner_lease_.Force(0);
      if (!item_status_.ok()) {
        joiner_ = {};
        if (!last) continue;
        slot->refusals.emplace_back(slot->items.size(), std::exchange(item_status_, {}));
        slot->items.Add();
      } else if (std::optional<typename Job::Item> item = joiner_.Add(std::move(fragment))) {
        slot->items.Add(*std::move(item));
        slot->bytes += item_bytes_;
      }
      if (last) item_bytes_ = 0;
    }
    slot->lease.Force(slot->bytes);
    return slot;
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
  typename Job::Options options_;
  Joiner<typename Job::Item> joiner_;
  MemoryLease joiner_lease_;
  bool started_ = false;
  size_t item_bytes_ = 0;  // Of the item under way.
  absl::Status item_status_;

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

#endif  // TERCET_SERVER_RPC_STREAM_CALL_H_
