// All that the engine knows of hardware.

#ifndef TERCET_KERNELS_DEVICE_H_
#define TERCET_KERNELS_DEVICE_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "kernels/ops/add_norm.h"
#include "kernels/ops/attention.h"
#include "kernels/ops/bias_activation.h"
#include "kernels/ops/compare_tensors.h"
#include "kernels/ops/copy.h"
#include "kernels/ops/gather_tokens.h"
#include "kernels/ops/mat_mul.h"
#include "kernels/ops/pool.h"

namespace tercet {

using Clock = std::chrono::steady_clock;

// An op's pointers are to its device's memory, and its sizes are at least 1.
using Op = std::variant<Copy, GatherTokens, MatMul, BiasActivation, AddNorm, Attention, Pool,
                        CompareTensors>;

// Owns memory, and gives it back to its device.
using Buffer = std::unique_ptr<std::byte[], std::function<void(std::byte*)>>;

// Buffers start at multiples of this, as CUDA's do.
inline constexpr size_t kBufferAlignment = 256;

constexpr size_t AlignUp(size_t bytes, size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

// An ordered queue of ops. For one thread at a time.
class Stream {
 public:
  virtual ~Stream() = default;

  // May return before the op has run. Does nothing after a failure.
  virtual void Enqueue(const Op& op) = 0;

  // Waits for every op, and reports the first failure since the last Finish.
  virtual absl::Status Finish(Clock::time_point deadline) = 0;
};

struct DeviceInfo {
  std::string id;    // "cpu", "cuda:0", ...
  std::string name;  // Such as the product's name.
  bool simulated = false;
  bool shares_host_memory = false;  // Ops can read any host pointer, so nothing need be copied.
  uint64_t total_memory_bytes = 0;  // 0 if unknown.
};

enum class Memory : uint8_t { kDevice, kPinned };

// Thread-safe. It outlives its streams and buffers.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual absl::StatusOr<std::unique_ptr<Stream>> NewStream() = 0;

  // The memory is not initialised. Running out is RESOURCE_EXHAUSTED.
  absl::StatusOr<Buffer> Allocate(Memory memory, size_t bytes) {
    const absl::StatusOr<std::byte*> data = Acquire(memory, bytes);
    if (!data.ok()) return data.status();
    allocated_[static_cast<int>(memory)] += bytes;
    return Buffer(*data, [this, memory, bytes](std::byte* freed) {
      Release(memory, freed);
      allocated_[static_cast<int>(memory)] -= bytes;
    });
  }

  uint64_t allocated_bytes(Memory memory) const { return allocated_[static_cast<int>(memory)]; }

 private:
  virtual absl::StatusOr<std::byte*> Acquire(Memory memory, size_t bytes) = 0;
  virtual void Release(Memory memory, std::byte* data) = 0;

  std::atomic<uint64_t> allocated_[2] = {};
};

// The one symbol that a loaded back end exports, under this name.
using OpenDeviceFunction = void(int ordinal, absl::StatusOr<std::unique_ptr<Device>>* device);
inline constexpr char kOpenDeviceSymbol[] = "TercetOpenDevice";

}  // namespace tercet

#endif  // TERCET_KERNELS_DEVICE_H_
