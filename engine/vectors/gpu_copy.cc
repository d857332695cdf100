#include "engine/vectors/gpu_copy.h"

#include <utility>

#include "base/status.h"
#include "engine/vectors/matrix.h"

namespace tercet {

absl::StatusOr<bool> HasRoom(Device& device, size_t bytes) {
  if (bytes == 0) return true;
  ASSIGN_OR_RETURN(const uint64_t available, device.FreeBytes());
  return bytes + device.info().total_memory_bytes / 16 <= available;
}

absl::StatusOr<const float*> GpuCopy::On(Workspace& workspace, size_t rows, size_t dimensions,
                                         Fill fill) {
  Device& device = workspace.device();
  const std::lock_guard lock(mutex_);
  if (const auto found = buffers_.find(&device); found != buffers_.end())
    return reinterpret_cast<const float*>(found->second.get());
  const size_t row_bytes = dimensions * sizeof(float);
  ASSIGN_OR_RETURN(const bool room, HasRoom(device, rows * row_bytes));
  if (!room) return nullptr;
  absl::StatusOr<Buffer> buffer = device.Allocate(Memory::kDevice, rows * row_bytes);
  if (absl::IsResourceExhausted(buffer.status())) return nullptr;
  RETURN_IF_ERROR(buffer.status());
  const Pieces pieces = {rows, (size_t{4} << 20) / row_bytes};
  for (size_t i = 0; i < pieces.number(); ++i) {
    const Range piece = pieces[i];
    RETURN_IF_ERROR(workspace.Begin({piece.size() * row_bytes}));
    float* const staged = workspace.StageRoom<float>(piece.size() * dimensions).host;
    for (size_t row = 0; row < piece.size(); ++row)
      fill(piece.begin + row, staged + row * dimensions);
    workspace.Enqueue(Copy{Copy::kUpload, staged, buffer->get() + piece.begin * row_bytes,
                           piece.size() * row_bytes});
    RETURN_IF_ERROR(workspace.Finish());
  }
  bytes_ += rows * row_bytes;
  return reinterpret_cast<const float*>((buffers_[&device] = *std::move(buffer)).get());
}

bool GpuCopy::IsOn(const Device& device) const {
  const std::lock_guard lock(mutex_);
  return buffers_.contains(&device);
}

}  // namespace tercet
