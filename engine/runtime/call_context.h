// What a job knows of its call, besides the request.

#ifndef TERCET_ENGINE_RUNTIME_CALL_CONTEXT_H_
#define TERCET_ENGINE_RUNTIME_CALL_CONTEXT_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "kernels/device.h"

namespace tercet {

class Admission;

// One request's share of the server's memory budget. For one thread at a time.
class MemoryAccount {
 public:
  // `admission` must outlive it.
  explicit MemoryAccount(Admission& admission) : admission_(admission) {}
  MemoryAccount(const MemoryAccount&) = delete;
  MemoryAccount& operator=(const MemoryAccount&) = delete;
  ~MemoryAccount() { Force(0); }

  size_t bytes() const { return bytes_; }
  // Fails, and changes nothing, if the budget has no room. Shrinking never fails.
  absl::Status Resize(size_t bytes);
  // The same for memory that is already in use, and so cannot be refused.
  void Force(size_t bytes);

 private:
  Admission& admission_;
  size_t bytes_ = 0;
};

// The values are those of tercet.v1.Priority. Unless its job decides otherwise, a call is bulk.
enum class Priority : uint8_t { kUnspecified, kInteractive, kBulk };

// It must outlive the job that it is given to.
struct CallContext {
  // Counts `bytes` more against the call. Call it before taking the memory. The charge lasts until
  // the response is ready.
  absl::Status Charge(size_t bytes) const {
    return memory != nullptr ? memory->Resize(memory->bytes() + bytes) : absl::OkStatus();
  }

  Clock::time_point deadline = Clock::time_point::max();
  std::shared_ptr<const std::atomic<bool>> cancelled;  // May be null.
  std::string caller;                                  // The client's address.
  MemoryAccount* memory = nullptr;                     // If it is null, memory is not counted.
  bool require_real_gpu = false;  // Device work that would run anywhere else fails the call.
  Priority priority = Priority::kUnspecified;
  const void* stream = nullptr;  // Calls with the same one share their turns, oldest first.
  // If set, it gains the call's share of each batch's time, in seconds of the batch's whole pool.
  std::atomic<double>* busy_seconds = nullptr;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_CALL_CONTEXT_H_
