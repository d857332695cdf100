// Unit vectors that stay on each GPU that has needed them, in the form that TopK takes.

#ifndef TERCET_ENGINE_VECTORS_GPU_COPY_H_
#define TERCET_ENGINE_VECTORS_GPU_COPY_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/runtime/workspace.h"

namespace tercet {

inline constexpr char kNoRoomOnGpu[] = "the vectors do not fit the GPU's memory";

// Whether `bytes` more would leave the other jobs some room.
absl::StatusOr<bool> HasRoom(Device& device, size_t bytes);
// Returns null unless there is such room.
absl::StatusOr<Buffer> AllocateIfRoom(Device& device, size_t bytes);

// Thread-safe.
class GpuCopy {
 public:
  using Fill = absl::FunctionRef<void(size_t row, float* out)>;

  static size_t BytesFor(size_t rows, size_t dimensions) {
    return AlignUp(rows, kGroupRows) * AlignUp(dimensions, kPackedDimensions) * sizeof(uint16_t);
  }

  // The vectors' address on the workspace's GPU, or null if they do not fit. The first call uploads
  // them, so it must not be made in the middle of a batch.
  absl::StatusOr<const uint16_t*> On(Workspace& workspace, size_t rows, size_t dimensions,
                                     Fill fill);

  bool IsOn(const Device& device) const;
  // The bytes on all GPUs together. It never waits for an upload.
  size_t bytes() const { return bytes_; }

 private:
  mutable std::mutex mutex_;
  std::map<const Device*, Buffer> buffers_;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_GPU_COPY_H_
