#include "kernels/sim/memory.h"

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

namespace tercet::sim {
namespace {

class Allocations {
 public:
  cudaError_t Add(void** data, size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (bytes > kDeviceMemoryBytes - used_ || posix_memalign(data, 256, bytes) != 0)
      return cudaErrorMemoryAllocation;
    std::memset(*data, 0xFF, bytes);  // NaN in every float format, so a read before a write shows.
    sizes_[reinterpret_cast<uintptr_t>(*data)] = bytes;
    used_ += bytes;
    return cudaSuccess;
  }

  cudaError_t Remove(void* data) {
    const std::lock_guard lock(mutex_);
    const auto found = sizes_.find(reinterpret_cast<uintptr_t>(data));
    if (found == sizes_.end()) return cudaErrorInvalidValue;
    used_ -= found->second;
    sizes_.erase(found);
    std::free(data);
    return cudaSuccess;
  }

  bool Contains(const void* data, size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto address = reinterpret_cast<uintptr_t>(data);
    auto found = sizes_.upper_bound(address);
    return found != sizes_.begin() && (--found, address + bytes <= found->first + found->second);
  }

 private:
  std::mutex mutex_;
  std::map<uintptr_t, size_t> sizes_;
  size_t used_ = 0;
};

Allocations& device = *new Allocations;
Allocations& pinned = *new Allocations;

}  // namespace

bool IsDeviceMemory(const void* data, size_t bytes) { return device.Contains(data, bytes); }
bool IsPinnedMemory(const void* data, size_t bytes) { return pinned.Contains(data, bytes); }

}  // namespace tercet::sim

cudaError_t cudaMalloc(void** data, size_t bytes) { return tercet::sim::device.Add(data, bytes); }
cudaError_t cudaFree(void* data) { return tercet::sim::device.Remove(data); }
cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned /*flags*/) {
  return tercet::sim::pinned.Add(data, bytes);
}
cudaError_t cudaFreeHost(void* data) { return tercet::sim::pinned.Remove(data); }
