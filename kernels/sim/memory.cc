#include "kernels/sim/memory.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "kernels/dtype.h"
#include "kernels/sim/counts.h"
#include "kernels/sim/settings.h"
#include "kernels/sim/stream.h"

namespace tercet::sim {
namespace {

constexpr int kPinned = -1;
constexpr size_t kAlignment = 256;

// An allocation is followed by a guard page, as closely as its alignment allows.
struct Allocation {
  char* pages;
  size_t mapped;  // The mapped bytes, not counting the guard page.
  size_t bytes;
  int device;
  bool for_kernels;                     // It is pinned and mapped.
  const CUstream_st* writer = nullptr;  // The stream of the latest copy or product into it.
  uint64_t written_at = 0;

  void Protect(int access) const {
    mprotect(pages, mapped, device == kPinned ? PROT_READ | PROT_WRITE : access);
  }
};

struct State {
  std::mutex mutex;
  std::map<uintptr_t, Allocation> allocations;
  std::map<int, size_t> used;
  int accessors = 0;

  Allocation* Find(uintptr_t address, size_t bytes) {
    const auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    auto& [start, allocation] = *std::prev(after);
    return address + bytes <= start + allocation.bytes ? &allocation : nullptr;
  }
};
State& state = *new State;

cudaError_t Allocate(void** data, size_t bytes, int device, bool for_kernels = false) {
  if (const cudaError_t error = StickyError(); error != cudaSuccess) return error;
  const std::lock_guard lock(state.mutex);
  const size_t page = getpagesize();
  const size_t padded = (bytes + kAlignment - 1) / kAlignment * kAlignment;
  const size_t mapped = (padded + page - 1) / page * page;
  const bool refused = FaultIs("no_memory") ||
                       (device != kPinned && bytes > DeviceMemoryBytes() - state.used[device]);
  void* pages = refused
                    ? MAP_FAILED
                    : mmap(nullptr, mapped + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return Refuse(cudaErrorMemoryAllocation, "out of memory");
  const Allocation allocation = {static_cast<char*>(pages), mapped, bytes, device, for_kernels};
  Count("allocations");
  char* start = allocation.pages + mapped - padded;
  allocation.Protect(PROT_READ | PROT_WRITE);
  // 0xFF is NaN in every float format, which exposes a read before a write. Only the start of a
  // large buffer is filled.
  std::memset(start, 0xFF, std::min<size_t>(bytes, 1 << 20));
  ASAN_POISON_MEMORY_REGION(pages, mapped);
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  if (state.accessors == 0) allocation.Protect(PROT_NONE);
  state.allocations.emplace(reinterpret_cast<uintptr_t>(start), allocation);
  state.used[device] += bytes;
  *data = start;
  return cudaSuccess;
}

// cudaFree and cudaFreeHost wait for every stream.
void WaitToFree() {
  if (AnyStreamHung()) {
    std::fputs("simulator: memory was freed while a stream hangs; on a GPU this never returns\n",
               stderr);
    std::abort();
  }
  Count("device-wide waits");
  FinishAllStreams();
}

cudaError_t Free(void* data, bool pinned) {
  const std::lock_guard lock(state.mutex);
  const auto found = state.allocations.find(reinterpret_cast<uintptr_t>(data));
  if (found == state.allocations.end() || (found->second.device == kPinned) != pinned) {
    return Refuse(cudaErrorInvalidValue, "the pointer is not an allocation of that kind");
  }
  const Allocation& allocation = found->second;
  state.used[allocation.device] -= allocation.bytes;
  ASAN_UNPOISON_MEMORY_REGION(allocation.pages, allocation.mapped);
  munmap(allocation.pages, allocation.mapped + getpagesize());
  state.allocations.erase(found);
  return cudaSuccess;
}

}  // namespace

cudaError_t UseDeviceMemory(const void* data, size_t bytes, Access access, cudaStream_t stream) {
  const std::lock_guard lock(state.mutex);
  Allocation* allocation = state.Find(reinterpret_cast<uintptr_t>(data), bytes);
  if (allocation == nullptr || allocation->device != stream->device) {
    return Refuse(cudaErrorInvalidValue,
                  "a range is not within one allocation on the stream's device");
  }
  const CUstream_st* writer = allocation->writer;
  if (writer != nullptr && writer != stream && writer->done < allocation->written_at &&
      stream->awaited[writer] < allocation->written_at) {
    return Refuse(cudaErrorInvalidValue,
                  "another stream is still to write this memory, and no event was waited for");
  }
  if (access == Access::kWrite) {
    allocation->writer = stream;
    allocation->written_at = stream->issued + 1;
  }
  return cudaSuccess;
}

bool IsPinnedMemory(const void* data, size_t bytes) {
  const std::lock_guard lock(state.mutex);
  const Allocation* allocation = state.Find(reinterpret_cast<uintptr_t>(data), bytes);
  return allocation != nullptr && allocation->device == kPinned;
}

bool IsMappedMemory(uintptr_t address) {
  const std::lock_guard lock(state.mutex);
  const Allocation* allocation = state.Find(address, 0);
  return allocation != nullptr && allocation->for_kernels;
}

bool IsDeviceAddress(uintptr_t address) {
  const std::lock_guard lock(state.mutex);
  const Allocation* allocation = state.Find(address, 0);
  return allocation != nullptr && allocation->device != kPinned;
}

bool IsHostAddress(uintptr_t address) {
  unsigned char resident = 0;
  // Heaps and stacks lie above this. Below it, two integers could pass for a pointer.
  if (address < (uint64_t{1} << 46) || IsDeviceAddress(address)) return false;
  return mincore(BitCast<void*>(address / getpagesize() * getpagesize()), 1, &resident) == 0;
}

DeviceAccess::DeviceAccess() {
  const std::lock_guard lock(state.mutex);
  if (state.accessors++ > 0) return;
  for (const auto& entry : state.allocations) entry.second.Protect(PROT_READ | PROT_WRITE);
}

DeviceAccess::~DeviceAccess() {
  const std::lock_guard lock(state.mutex);
  if (--state.accessors > 0) return;
  for (const auto& entry : state.allocations) entry.second.Protect(PROT_NONE);
}

}  // namespace tercet::sim

namespace sim = tercet::sim;

cudaError_t cudaMalloc(void** data, size_t bytes) {
  return sim::Allocate(data, bytes, sim::CurrentDevice());
}
cudaError_t cudaFree(void* data) {
  sim::WaitToFree();
  return sim::Free(data, false);
}

cudaError_t cudaMallocAsync(void** data, size_t bytes, cudaStream_t stream) {
  const cudaError_t error = sim::CheckStream(stream);
  return error != cudaSuccess ? error : cudaMalloc(data, bytes);
}

// Other streams' work that still uses the memory will crash.
cudaError_t cudaFreeAsync(void* data, cudaStream_t /*stream*/) { return sim::Free(data, false); }

cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned flags) {
  return sim::Allocate(data, bytes, sim::kPinned, (flags & cudaHostAllocMapped) != 0);
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  if (!sim::IsMappedMemory(reinterpret_cast<uintptr_t>(on_host)))
    return sim::Refuse(cudaErrorInvalidValue, "the memory is not mapped");
  *on_device = on_host;
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* data) {
  sim::WaitToFree();
  return sim::Free(data, true);
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  const std::lock_guard lock(sim::state.mutex);
  *total = sim::DeviceMemoryBytes();
  // This fault imitates another process taking the memory just after this call.
  *available = sim::FaultIs("overstated_memory") ? size_t{1} << 40
                                                 : *total - sim::state.used[sim::CurrentDevice()];
  return sim::StickyError();
}
