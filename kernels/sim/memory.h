// The simulator's device and pinned memory.

#ifndef TERCET_KERNELS_SIM_MEMORY_H_
#define TERCET_KERNELS_SIM_MEMORY_H_

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace tercet::sim {

enum class Access : uint8_t { kRead, kWrite };

// Checks that the next work of `stream` may use the range. The range must lie in one allocation on
// the stream's device, and no other stream may have a pending write to that allocation.
cudaError_t UseDeviceMemory(const void* data, size_t bytes, Access access, cudaStream_t stream);

bool IsPinnedMemory(const void* data, size_t bytes);
// Pinned memory that kernels may read.
bool IsMappedMemory(uintptr_t address);
// Whether the address is mapped, and is not device memory.
bool IsHostAddress(uintptr_t address);
bool IsDeviceAddress(uintptr_t address);

// Device memory can be touched only while one of these lives, on any thread.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

}  // namespace tercet::sim

#endif  // TERCET_KERNELS_SIM_MEMORY_H_
