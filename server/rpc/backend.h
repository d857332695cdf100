// What every RPC works with.

#ifndef TERCET_SERVER_RPC_BACKEND_H_
#define TERCET_SERVER_RPC_BACKEND_H_

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "engine/engine.h"
#include "server/flags.h"
#include "server/metrics/metrics.h"

namespace tercet {

// Counts open calls, so that a drain can wait for them.
class Gate {
 public:
  // False once the gate is closed.
  bool Enter() {
    const std::lock_guard lock(mutex_);
    if (!closed_) ++open_;
    return !closed_;
  }
  void Leave() {
    const std::lock_guard lock(mutex_);
    if (--open_ == 0) empty_.notify_all();
  }
  // Returns how many calls are still open at the deadline.
  int CloseAndWait(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    closed_ = true;
    empty_.wait_until(lock, deadline, [this] { return open_ == 0; });
    return open_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable empty_;
  int open_ = 0;
  bool closed_ = false;
};

struct Backend {
  Engine& engine;
  Metrics& metrics;
  Limits limits;
  Gate gate;
  // Set when a drain gives up, for the calls that gRPC does not cancel.
  std::shared_ptr<std::atomic<bool>> abandoned = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace tercet

#endif  // TERCET_SERVER_RPC_BACKEND_H_
