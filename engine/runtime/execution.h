// Where and how work ran, and the options that every call has.

#ifndef TERCET_ENGINE_RUNTIME_EXECUTION_H_
#define TERCET_ENGINE_RUNTIME_EXECUTION_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/device.h"

namespace tercet {

// The values are those of tercet.v1.Implementation.
enum class Implementation : uint8_t { kReal = 1, kSimulated, kMock };

constexpr Implementation ImplementationOn(const DeviceInfo& device, bool mock) {
  if (mock) return Implementation::kMock;
  return device.simulated ? Implementation::kSimulated : Implementation::kReal;
}

// Stamped by the worker that ran the batch. The views live as long as the Engine.
struct Execution {
  std::string_view device;
  Implementation implementation = Implementation::kReal;
  std::string_view precision;
  int batch_size = 0;
  double queue_seconds = 0;  // From the call's arrival to the start of the batch.
  double compute_seconds = 0;
  std::string_view fallback_reason;  // Why work meant for a GPU ran on the CPU.
};

// The values are those of tercet.v1.Priority. Unless its job decides otherwise, a call is bulk.
enum class Priority : uint8_t { kUnspecified, kInteractive, kBulk };

struct CallContext {
  Clock::time_point deadline = Clock::time_point::max();
  std::shared_ptr<const std::atomic<bool>> cancelled;  // May be null.
  bool require_real_gpu = false;  // Device work that would run anywhere else fails the call.
  Priority priority = Priority::kUnspecified;
  const void* stream = nullptr;  // Calls with the same one share their turns, oldest first.
  // If set, it gains the call's share of each batch's time, in seconds of the batch's whole pool.
  std::atomic<double>* busy_seconds = nullptr;
};

// What came of one item. An item that fails does not fail its call.
template <typename Value>
struct Result {
  absl::Status status;
  Value value;
  Execution execution;
};

// Gets a result for each item, in order. Called exactly once, on any thread,
// possibly before the submitting function returns.
template <typename Value>
using Done = std::function<void(absl::StatusOr<std::vector<Result<Value>>>)>;

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_EXECUTION_H_
