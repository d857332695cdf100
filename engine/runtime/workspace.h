// A worker's stream and memory. A batch is packed into pinned staging, uploaded
// once, computed, and downloaded once.

#ifndef TERCET_ENGINE_RUNTIME_WORKSPACE_H_
#define TERCET_ENGINE_RUNTIME_WORKSPACE_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "kernels/device.h"

namespace tercet {

struct MemoryNeed {
  size_t staging = 0;
  size_t scratch = 0;

  // Room for `count` arrays of `bytes` in all, each aligned.
  static constexpr size_t Arrays(size_t count, size_t bytes) {
    return bytes + count * kBufferAlignment;
  }
};

// One array, seen from both sides. They are the same memory on the CPU.
template <typename T>
struct Staged {
  T* host;
  T* device;
};

// For one thread at a time.
class Workspace {
 public:
  static absl::StatusOr<std::unique_ptr<Workspace>> Create(Device& device, int halvings = 0);

  Device& device() const { return device_; }

  // How often lanes' budgets are halved for this worker, for lack of memory. Any thread may ask.
  int halvings() const { return halvings_; }
  void HalveBudget() { halvings_ = std::min(halvings_ + 1, 40); }

  // A reserved worker takes only interactive batches, so that one is always free for them.
  bool reserved() const { return reserved_; }
  void set_reserved() { reserved_ = true; }

  // See Stream::SetInteractive.
  void SetInteractive(bool interactive) { stream_->SetInteractive(interactive); }

  // Starts a batch. Allocates only if no earlier batch needed as much, and keeps what it has if
  // that fails.
  absl::Status Begin(MemoryNeed need);

  // Arrays staged before Upload are inputs, and those after it, and after any StageRoom, are
  // outputs.
  template <typename T>
  Staged<T> Stage(size_t count, size_t alignment = kBufferAlignment) {
    const size_t at = Take(staged_, capacity_.staging, count * sizeof(T), alignment);
    return {reinterpret_cast<T*>(staging_.host_side() + at),
            reinterpret_cast<T*>(staging_.device_side() + at)};
  }
  // Returns where ops can read `bytes`, which must not change before Finish. They are copied only
  // if the device cannot read them in place. StagingFor is the memory to ask Begin for.
  const char* StageInput(std::string_view bytes, size_t alignment);
  size_t StagingFor(std::string_view bytes) const {
    return device_.MapHostMemory(bytes.data()) != nullptr ? 0 : bytes.size();
  }

  template <typename T>
  T* Scratch(size_t count) {
    return reinterpret_cast<T*>(scratch_.get() + Take(scratch_used_, capacity_.scratch,
                                                      count * sizeof(T), kBufferAlignment));
  }

  // For an output of unknown size, which Finish leaves on the device. Once its size is known,
  // call Fetch and then Finish again.
  template <typename T>
  Staged<T> StageRoom(size_t count) {
    const Staged<T> room = Stage<T>(count);
    synced_ = staged_;
    return room;
  }
  template <typename T>
  void Fetch(Staged<T> room, size_t count) {
    if (count > 0) Enqueue(Copy{Copy::kDownload, room.device, room.host, count * sizeof(T)});
  }

  void ParallelFor(size_t count, absl::FunctionRef<void(size_t, size_t)> part) {
    stream_->ParallelFor(count, part);
  }
  // For other threads: see Stream::Help.
  void Help(const std::function<bool()>& go_on) { stream_->Help(go_on); }

  // Long work calls it between its parts. Interactive calls then run before it goes on.
  void Yield() const {
    stream_->Yield();
    if (on_yield_) on_yield_();
  }
  void set_on_yield(std::function<void()> serve) { on_yield_ = std::move(serve); }

  void Upload();
  void Enqueue(const Op& op) { stream_->Enqueue(op); }
  // Downloads the outputs, and waits.
  absl::Status Finish();

  // These move data to and from memory that outlives a batch, in pieces. Each is a batch of its
  // own. `fill` writes the host's side of `count` rows, from `first` on.
  using Fill = absl::FunctionRef<void(size_t first, size_t count, std::byte* out)>;
  absl::Status UploadRows(void* to, size_t rows, size_t row_bytes, Fill fill);
  absl::Status UploadBytes(void* to, std::span<const std::byte> from);
  absl::Status DownloadBytes(const void* from, std::span<std::byte> to);

 private:
  Workspace(Device& device, std::unique_ptr<Stream> stream, int halvings);
  static size_t Take(size_t& used, size_t capacity, size_t bytes, size_t alignment);

  Device& device_;
  std::unique_ptr<Stream> stream_;
  std::atomic<int> halvings_;
  bool reserved_ = false;
  std::function<void()> on_yield_;
  MemoryNeed capacity_;
  StagingBuffer staging_;
  Buffer scratch_;
  size_t staged_ = 0;
  size_t synced_ = 0;  // What Finish need not download.
  size_t scratch_used_ = 0;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_WORKSPACE_H_
