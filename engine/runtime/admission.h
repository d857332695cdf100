// Bounds the bytes of requests that take several turns in the scheduler.

#ifndef TERCET_ENGINE_RUNTIME_ADMISSION_H_
#define TERCET_ENGINE_RUNTIME_ADMISSION_H_

#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "base/status.h"
#include "engine/runtime/memory_budget.h"
#include "engine/runtime/scheduler.h"

namespace tercet {

// Thread-safe.
class Admission {
 public:
  // Holds a request's place.
  using Ticket = std::shared_ptr<void>;

  Admission(size_t limit, MemoryBudget& memory) : limit_(limit), memory_(memory) {}

  // `job` is a literal.
  absl::StatusOr<Ticket> Admit(std::string_view job, size_t bytes) {
    bytes += 1024;
    const std::lock_guard lock(mutex_);
    RETURN_IF_ERROR(CheckQueueRoom(job, held_[job], bytes, limit_));
    const auto lease = std::make_shared<MemoryLease>(memory_);
    RETURN_IF_ERROR(lease->Resize(bytes));
    held_[job] += bytes;
    return Ticket(nullptr, [this, job, bytes, lease](void* /*nothing*/) {
      const std::lock_guard later(mutex_);
      held_[job] -= bytes;
    });
  }

 private:
  const size_t limit_;
  MemoryBudget& memory_;
  std::mutex mutex_;
  std::map<std::string_view, size_t> held_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_ADMISSION_H_
