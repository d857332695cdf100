// The one budget that all requests in flight, and all replies not yet read, share.

#ifndef TERCET_ENGINE_RUNTIME_MEMORY_BUDGET_H_
#define TERCET_ENGINE_RUNTIME_MEMORY_BUDGET_H_

#include <atomic>
#include <cstddef>
#include <utility>

#include "absl/status/status.h"

namespace tercet {

// Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(size_t limit) : limit_(limit) {}

  size_t limit() const { return limit_; }
  size_t held() const { return held_; }

  // Whether anything was refused for want of room since the last call.
  bool TakeShortage() { return shortage_.exchange(false); }

 private:
  friend class MemoryLease;

  const size_t limit_;
  std::atomic<size_t> held_ = 0;
  std::atomic<bool> shortage_ = false;
};

// A share of the budget, which must outlive it. For one thread at a time.
class MemoryLease {
 public:
  explicit MemoryLease(MemoryBudget& budget) : budget_(budget) {}
  MemoryLease(const MemoryLease&) = delete;
  ~MemoryLease() { Force(0); }

  size_t bytes() const { return bytes_; }

  // UNAVAILABLE if others hold the room, and RESOURCE_EXHAUSTED if there could never be enough.
  // A failure changes nothing.
  absl::Status Resize(size_t bytes);
  // For memory that is already in use.
  void Force(size_t bytes) { budget_.held_ += bytes - std::exchange(bytes_, bytes); }

 private:
  MemoryBudget& budget_;
  size_t bytes_ = 0;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_MEMORY_BUDGET_H_
