#include "server/gate.h"

#include "base/status.h"

namespace tercet {

absl::Status Gate::Enter(Visitor& visitor) {
  const std::lock_guard lock(mutex_);
  if (closed_) return absl::UnavailableError("the server is shutting down");
  if (open_.size() >= most_open_) {
    shortage_ = true;
    return absl::UnavailableError(
        Cat("--max-open-calls is ", most_open_, ", and that many are open; try again in a second"));
  }
  open_.insert(&visitor);
  return absl::OkStatus();
}

void Gate::Leave(Visitor& visitor) {
  const std::lock_guard lock(mutex_);
  open_.erase(&visitor);
  if (open_.empty() && closed_) empty_.notify_all();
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
    if (visitor->wait < least || visitor->since.load() >= time) continue;
    visitor->WaitFor(Wait::kServer);
    visitor->cancel();
    ++count;
  }
  return count;
}

}  // namespace tercet
