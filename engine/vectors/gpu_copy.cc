#include "engine/vectors/gpu_copy.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/status.h"

namespace tercet {

absl::StatusOr<bool> HasRoom(Device& device, size_t bytes) {
  if (bytes == 0) return true;
  ASSIGN_OR_RETURN(const uint64_t available, device.FreeBytes());
  return bytes + device.info().total_memory_bytes / 16 <= available;
}

absl::StatusOr<Buffer> AllocateIfRoom(Device& device, size_t bytes) {
  ASSIGN_OR_RETURN(const bool room, HasRoom(device, bytes));
  if (!room) return Buffer();
  absl::StatusOr<Buffer> buffer = device.Allocate(Memory::kDevice, bytes);
  if (absl::IsResourceExhausted(buffer.status())) return Buffer();
  return buffer;
}

absl::StatusOr<const uint16_t*> GpuCopy::On(Workspace& workspace, size_t rows, size_t dimensions,
                                            Fill fill) {
  Device& device = workspace.device();
  const std::lock_guard lock(mutex_);
  if (const auto found = buffers_.find(&device); found != buffers_.end())
    return reinterpret_cast<const uint16_t*>(found->second.get());
  const size_t bytes = BytesFor(rows, dimensions);
  ASSIGN_OR_RETURN(Buffer buffer, AllocateIfRoom(device, bytes));
  if (buffer == nullptr) return nullptr;
  const size_t group_bytes = BytesFor(kGroupRows, dimensions);
  std::vector<float> vector(dimensions);
  RETURN_IF_ERROR(
      workspace.UploadRows(buffer.get(), bytes / group_bytes, group_bytes,
                           [&](size_t group, size_t count, std::byte* out) {
                             std::fill_n(out, count * group_bytes, std::byte{0});
                             const size_t first = group * kGroupRows;
                             for (size_t i = 0; i < count * kGroupRows && first + i < rows; ++i) {
                               fill(first + i, vector.data());
                               PackRow(vector.data(), static_cast<int>(dimensions),
                                       static_cast<int>(i), reinterpret_cast<uint16_t*>(out));
                             }
                           }));
  bytes_ += bytes;
  return reinterpret_cast<const uint16_t*>((buffers_[&device] = std::move(buffer)).get());
}

bool GpuCopy::IsOn(const Device& device) const {
  const std::lock_guard lock(mutex_);
  return buffers_.contains(&device);
}

}  // namespace tercet
