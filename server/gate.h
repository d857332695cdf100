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
#include <utility>

#include "absl/status/status.h"
#include "kernels/device.h"

namespace tercet {

// Thread-safe.
class Gate {
 public:
  // What a call waits for.
  enum class Wait : uint8_t { kServer, kClient, kClientWithMemory };

  // One call.
  class Visitor {
   public:
    // `cancel` must not make it leave before it returns. Without one, it is never cancelled.
    explicit Visitor(std::function<void()> cancel = nullptr) : cancel_(std::move(cancel)) {}
    ~Visitor() { Leave(); }

    // UNAVAILABLE if the gate is closed or full.
    absl::Status Enter(Gate& gate);
    void Leave();

    void WaitFor(Wait next) {
      if (next != Wait::kServer) since_ = Clock::now();
      wait_ = next;
    }

   private:
    friend class Gate;

    const std::function<void()> cancel_;
    Gate* gate_ = nullptr;
    std::atomic<Clock::time_point> since_;
    std::atomic<Wait> wait_ = Wait::kServer;
  };

  explicit Gate(size_t most_open) : most_open_(most_open) {}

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
