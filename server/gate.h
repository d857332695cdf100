// The calls that are open: it bounds them, waits for them in a drain, and ends stalled ones.

#ifndef TERCET_SERVER_GATE_H_
#define TERCET_SERVER_GATE_H_

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <unordered_set>

#include "absl/status/status.h"
#include "kernels/device.h"

namespace tercet {

// Thread-safe.
class Gate {
 public:
  // What a call waits for.
  enum class Wait : uint8_t { kServer, kClient, kClientWithMemory };

  struct Visitor {
    void WaitFor(Wait next) {
      if (next != Wait::kServer) since = Clock::now();
      wait = next;
    }

    std::function<void()> cancel;  // Must not call Leave before it returns.
    std::atomic<Clock::time_point> since;
    std::atomic<Wait> wait = Wait::kServer;
  };

  explicit Gate(size_t most_open) : most_open_(most_open) {}

  // UNAVAILABLE if it is closed or full. Otherwise Leave must follow.
  absl::Status Enter(Visitor& visitor);
  void Leave(Visitor& visitor);

  // Returns how many calls are still open at the deadline.
  int CloseAndWait(Clock::time_point deadline);

  // Whether a call was refused for want of room since the last call.
  bool TakeShortage() { return shortage_.exchange(false); }

  // Cancels the calls that have waited for their clients since before `time`, and counts them.
  int CancelStalled(Clock::time_point time, bool only_with_memory);

 private:
  const size_t most_open_;
  std::mutex mutex_;
  std::condition_variable empty_;
  std::unordered_set<Visitor*> open_;
  bool closed_ = false;
  std::atomic<bool> shortage_ = false;
};

}  // namespace tercet

#endif  // TERCET_SERVER_GATE_H_
