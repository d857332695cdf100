#include "server/gate.h"

#include "base/status.h"

namespace tercet {

absl::Status Gate::Visitor::Enter(Gate& gate) {
  const std::lock_guard lock(gate.mutex_);
  if (gate.closed_) return absl::UnavailableError("the server is shutting down");
  if (gate.open_.size() >= gate.most_open_) {
    gate.shortage_ = true;
    return absl::UnavailableError(Cat("--max-open-calls is ", gate.most_open_,
                                      ", and that many are open; try again in a second"));
  }
  gate.open_.insert(this);
  gate_ = &gate;
  return absl::OkStatus();
}

void Gate::Visitor::Leave() {
  Gate* const gate = std::exchange(gate_, nullptr);
  if (gate == nullptr) return;
  const std::lock_guard lock(gate->mutex_);
  gate->open_.erase(this);
  if (gate->open_.empty() && gate->closed_) gate->empty_.notify_all();
}

int Gate::CloseAndWait(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  closed_ = true;
  empty_.wait_until(lock, deadline, [this] { return open_.empty(); });
  return static_cast<int>(open_.size());
}

int Gate::CancelStalled(Clock::time_point time, bool only_with_memory) {
  const Wait least = only_with_memory ? Wait::kClientWithMemory : Wait::kClient;
  const std::lock_guard lock(mutex_);
  int count = 0;
  for (Visitor* visitor : open_) {
    if (!visitor->cancel_ || visitor->wait_ < least || visitor->since_.load() >= time) continue;
    visitor->WaitFor(Wait::kServer);
    visitor->cancel_();
    ++count;
  }
  return count;
}

}  // namespace tercet
