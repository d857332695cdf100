// The simulator's record of device and pinned allocations.

#ifndef TERCET_KERNELS_SIM_MEMORY_H_
#define TERCET_KERNELS_SIM_MEMORY_H_

#include <cstddef>

namespace tercet::sim {

inline constexpr size_t kDeviceMemoryBytes = size_t{16} << 30;

// Whether the whole range lies in one allocation of that kind.
bool IsDeviceMemory(const void* data, size_t bytes);
bool IsPinnedMemory(const void* data, size_t bytes);

}  // namespace tercet::sim

#endif  // TERCET_KERNELS_SIM_MEMORY_H_
