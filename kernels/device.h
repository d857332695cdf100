// All that the engine knows of hardware.

#ifndef TERCET_KERNELS_DEVICE_H_
#define TERCET_KERNELS_DEVICE_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "kernels/op.h"

namespace tercet {

using Clock = std::chrono::steady_clock;

// No batch takes this long on a GPU that works.
inline constexpr std::chrono::seconds kDefaultStreamTimeout{60};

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

  // Waits for every op, and reports the first failure since the last Finish. After
  // DEADLINE_EXCEEDED the stream has hung: neither it nor its buffers may be used again.
  virtual absl::Status Finish(Clock::time_point deadline) = 0;

  // Calls `part` on ranges that cover [0, count), on the host, with the threads that help.
  virtual void Share(size_t count, absl::FunctionRef<void(size_t, size_t)> part) { part(0, count); }

  // The one method for other threads. On the CPU, it lends the calling thread to this
  // stream's ops for as long as `go_on` holds.
  virtual void Help(const std::function<bool()>& /*go_on*/) {}
};

struct DeviceInfo {
  std::string id;    // "cpu", "cuda:0", ...
  std::string name;  // Such as the product's name.
  bool simulated = false;
  bool shares_host_memory = false;  // Ops can read any host pointer, so nothing need be copied.
  uint64_t total_memory_bytes = 0;  // 0 if unknown.
  int capability = 0;               // A GPU's compute capability: 86 for 8.6.
  std::string bus_id;               // A real GPU's PCI address.
};

enum class Memory : uint8_t { kDevice, kPinned };

// Thread-safe. It outlives its streams and buffers.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual absl::StatusOr<std::unique_ptr<Stream>> NewStream() = 0;
  virtual absl::StatusOr<uint64_t> FreeBytes() = 0;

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

  // Work that takes longer counts as hung. Set it before the device is shared.
  Clock::duration timeout() const { return timeout_; }
  void set_timeout(Clock::duration timeout) { timeout_ = timeout; }

  OpTotals& op_totals() { return op_totals_; }

  // Once they are off, each kernel for tensor cores gives way to its plain twin.
  bool tensor_cores() const { return tensor_cores_; }
  void DisableTensorCores() { tensor_cores_ = false; }

 private:
  virtual absl::StatusOr<std::byte*> Acquire(Memory memory, size_t bytes) = 0;
  virtual void Release(Memory memory, std::byte* data) = 0;

  std::atomic<uint64_t> allocated_[2] = {};
  std::atomic<bool> tensor_cores_ = true;
  Clock::duration timeout_ = kDefaultStreamTimeout;
  OpTotals op_totals_;
};

struct Gpus {
  std::vector<std::unique_ptr<Device>> devices;
  int runtime_version = 0;  // As CUDA counts, 13000 for 13.0; 0 for the simulator.
};

// The one symbol that a loaded back end exports, under this name.
using OpenGpusFunction = void(absl::StatusOr<Gpus>* gpus);
inline constexpr char kOpenGpusSymbol[] = "TercetOpenGpus";

}  // namespace tercet

#endif  // TERCET_KERNELS_DEVICE_H_
