// All that the engine knows of hardware.

#ifndef TERCET_KERNELS_DEVICE_H_
#define TERCET_KERNELS_DEVICE_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "kernels/op.h"

namespace tercet {

using Clock = std::chrono::steady_clock;

// No batch takes this long on a GPU that works.
inline constexpr std::chrono::seconds kDefaultStreamTimeout{60};

// Owns memory, and returns it to its device when destroyed.
using Buffer = std::unique_ptr<std::byte[], std::function<void(std::byte*)>>;

// Buffers start at multiples of this, as CUDA's do.
inline constexpr size_t kBufferAlignment = 256;

constexpr size_t AlignUp(size_t bytes, size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

// An ordered queue of ops. One thread at a time may use it.
class Stream {
 public:
  virtual ~Stream() = default;

  // May return before the op has run. Does nothing after a failure.
  virtual void Enqueue(const Op& op) = 0;

  // Waits for every op, and reports the first failure since the last Finish. After
  // DEADLINE_EXCEEDED the stream has hung: neither it nor its buffers may be used again.
  virtual absl::Status Finish(Clock::time_point deadline) = 0;

  // Until it is unset, the stream's ops go before those of the device's other streams. Call it
  // only when every op has finished.
  virtual void SetInteractive(bool /*interactive*/) {}

  // Marks a place where the stream pauses, briefly, while another is interactive.
  virtual void Yield() {}

  // Calls `part` on the host, on ranges that cover [0, count). Threads that are in Help share the
  // work.
  virtual void ParallelFor(size_t count, absl::FunctionRef<void(size_t, size_t)> part) {
    part(0, count);
  }

  // Lends the calling thread to this stream's ops while `go_on` returns true. It returns at once on
  // a GPU. This is the only method that other threads may call.
  virtual void Help(const std::function<bool()>& /*go_on*/) {}
};

// Decides which workers may take a piece of work. Code that runs the work must not depend on it.
enum class DeviceKind : uint8_t { kCpu, kGpu };

// How MatMul takes its weights. The classes in kernels/weights.h write either layout.
enum class WeightLayout : uint8_t { kDense, kPanels };

// How a device finds the candidates for a greatest dot product, which the host then scores exactly.
enum class Screening : uint8_t {
  kOps,   // TopK and KMeansStep ops, on a float16 copy of the vectors in the device's memory.
  kInt8,  // BoundDotProducts, on the worker's own thread.
};

// How much of each kind of work keeps a device busy without holding up other calls.
struct BatchSizes {
  size_t transformer_tokens;
  size_t rows_in_cache;  // The rows that should go through a chain of products together.
  size_t pooled_tokens;  // The rows of a table that are only looked up and averaged.
  size_t compared_bytes;
  size_t parsed_bytes;
  uint64_t screened_multiplications;
};

struct DeviceInfo {
  bool is_gpu() const { return kind == DeviceKind::kGpu; }

  DeviceKind kind = DeviceKind::kGpu;
  std::string id;    // "cpu", "cuda:0", ...
  std::string name;  // Such as the product's name.
  bool simulated = false;

  uint64_t total_memory_bytes = 0;  // 0 if unknown.
  int capability = 0;               // A GPU's compute capability: 86 for 8.6.
  std::string bus_id;               // A real GPU's PCI address.
  bool half_precision = false;      // Its ops also take float16 and bfloat16.
  bool lazy_allocation = false;     // Allocated memory costs nothing until it is touched.
  WeightLayout weight_layout = WeightLayout::kDense;
  Screening screening = Screening::kOps;
  BatchSizes batch = {};
};

enum class Memory : uint8_t { kDevice, kPinned };

// Memory for a batch's inputs and outputs. The host fills and reads one side, ops use the other,
// and Copy ops move the bytes between them.
struct StagingBuffer {
  std::byte* host_side() const { return host.get(); }
  std::byte* device_side() const { return mirror != nullptr ? mirror.get() : host.get(); }

  Buffer host;
  Buffer mirror;  // Null if ops use the host's side in place.
};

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

  virtual absl::StatusOr<StagingBuffer> AllocateStaging(size_t bytes) = 0;

  // The address at which ops can read ordinary host memory in place, or null if they cannot.
  virtual const void* MapHostMemory(const void* /*host*/) const { return nullptr; }

  uint64_t allocated_bytes(Memory memory) const { return allocated_[static_cast<int>(memory)]; }

  // Work that takes longer counts as hung. Set it before the device is shared.
  Clock::duration timeout() const { return timeout_; }
  void set_timeout(Clock::duration timeout) { timeout_ = timeout; }

  OpTotals& op_totals() { return op_totals_; }

  // Without tensor cores, attention and TopK use plain kernels.
  bool tensor_cores() const { return tensor_cores_; }
  void set_tensor_cores(bool used) { tensor_cores_ = used; }

  // The jobs whose ops failed their check, by the name of their lanes' operation. They do not run
  // here, but the others do. Disable them before the device is shared.
  const std::map<std::string_view, absl::Status>& disabled_jobs() const { return disabled_jobs_; }
  void DisableJob(std::string_view job, const absl::Status& why) { disabled_jobs_[job] = why; }

  // Frees the threads' stacks that ParseFiles has had the driver reserve, which take gigabytes.
  virtual void ReleaseParserStacks() {}

 private:
  virtual absl::StatusOr<std::byte*> Acquire(Memory memory, size_t bytes) = 0;
  virtual void Release(Memory memory, std::byte* data) = 0;

  std::atomic<uint64_t> allocated_[2] = {};
  std::atomic<bool> tensor_cores_ = true;
  Clock::duration timeout_ = kDefaultStreamTimeout;
  OpTotals op_totals_;
  std::map<std::string_view, absl::Status> disabled_jobs_;
};

struct Gpus {
  std::vector<std::unique_ptr<Device>> devices;
  int runtime_version = 0;  // Such as 13000 for CUDA 13.0, or 0 for the simulator.
};

// The one symbol that a loaded back end exports, under this name.
using OpenGpusFunction = void(absl::StatusOr<Gpus>* gpus);
inline constexpr char kOpenGpusSymbol[] = "TercetOpenGpus";

}  // namespace tercet

#endif  // TERCET_KERNELS_DEVICE_H_
