// Runs a kernel's blocks one after another, with a fiber for each CUDA thread.
// ThreadSanitizer must not instrument this file or warp.cc, whose state all fibers share.

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "kernels/sim/counts.h"
#include "kernels/sim/fiber.h"
#include "kernels/sim/memory.h"
#include "kernels/sim/settings.h"
#include "kernels/sim/stream.h"
#include "kernels/sim/warp.h"

thread_local constinit uint3 threadIdx = {}, blockIdx = {};

namespace tercet::sim {
namespace {

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMaxThreads = 1024;
// CUDA's limit, unless a kernel opts in to more.
constexpr size_t kMaxSharedBytes = size_t{48} << 10;

enum class State : uint8_t { kReady, kAtExchange, kAtBarrier, kDone };

struct Thread {
  explicit Thread(void (*body)()) : fiber(body) {}

  Fiber fiber;
  unsigned number = 0;
  uint3 index = {};
  State state = State::kReady;
  int site = 0;  // The source line at which it waits.
  unsigned exchanges = 0;
  unsigned barriers = 0;
  SharedCopy copies[32] = {};
  unsigned copy_count = 0;
};

// The indices below `count`, in the chosen order.
std::vector<unsigned> Arrange(unsigned count, ThreadOrder order) {
  thread_local std::minstd_rand random;
  std::vector<unsigned> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  if (order == ThreadOrder::kReverse) std::ranges::reverse(indices);
  if (order == ThreadOrder::kShuffle) std::ranges::shuffle(indices, random);
  return indices;
}

class Block {
 public:
  void Run(const std::function<void()>& kernel, dim3 shape, ThreadOrder order) {
    worked = false;
    kernel_ = &kernel;
    count_ = shape.x * shape.y * shape.z;
    for (unsigned i = 0; i < count_; ++i) {
      if (threads_[i] == nullptr) threads_[i] = std::make_unique<Thread>(Body);
      Thread& thread = *threads_[i];
      thread.number = i;
      thread.index = {i % shape.x, i / shape.x % shape.y, i / shape.x / shape.y};
      thread.state = State::kReady;
      thread.exchanges = thread.barriers = thread.copy_count = 0;
    }
    Release(&start_token_);
    do {
      for (const unsigned warp : Arrange((count_ + kWarpSize - 1) / kWarpSize, order))
        RunWarp(warp * kWarpSize, Arrange(kWarpSize, order));
    } while (
        Wake(0, count_, State::kAtBarrier, "the threads of a block do not all reach one barrier"));
    Acquire(&end_token_);
    if (!failed_) return;
    // Their fibers stopped halfway, and cannot be reused.
    for (auto& thread : threads_) thread.reset();
    failed_ = false;
  }

  void Barrier(int site) {
    // Barriers alternate between two tokens. With one, a thread that has reached the next barrier
    // would publish its later writes to the threads that are still leaving this one.
    char* token = &barrier_tokens_[current_->barriers++ % 2];
    Release(token);
    Wait(State::kAtBarrier, site);
    Acquire(token);
  }

  const Registers* Exchange(int site, const Registers& mine) {
    // There are two sets of slots, since a lane can be one exchange ahead of another.
    Registers* slots = slots_[current_->exchanges++ % 2];
    slots[current_->number] = mine;
    const unsigned first = current_->number - lane();
    Wait(State::kAtExchange, site);
    return slots + first;
  }

  void Fail(cudaError_t error, const char* why) {
    if (!std::exchange(failed_, true)) SetStickyError(error, why);
  }

  void Wait(State state, int site) {
    worked = worked || state != State::kDone;
    current_->state = state;
    current_->site = site;
    Release(&end_token_);  // Released at every wait, since a fault can end the block there.
    current_->fiber.Yield();
  }

  unsigned lane() const { return current_->number % kWarpSize; }
  Thread& current() { return *current_; }

  // Whether any thread has reached a barrier or a shuffle, or has loaded or stored a Pack.
  bool worked = false;

 private:
  // Runs the kernel for the current thread, then waits until the next block reuses the fiber.
  static void Body();

  // Runs a warp until its threads have all ended or reached a barrier.
  void RunWarp(unsigned first, const std::vector<unsigned>& lanes) {
    do {
      for (const unsigned lane : lanes) {
        if (failed_ || first + lane >= count_ || threads_[first + lane]->state != State::kReady)
          continue;
        current_ = threads_[first + lane].get();
        threadIdx = current_->index;
        current_->fiber.Resume();
      }
    } while (Wake(first, first + kWarpSize, State::kAtExchange,
                  "the lanes of a warp do not all reach one shuffle or mma"));
  }

  // Makes the threads ready if all of them wait at the same site. If only some do, that is a fault.
  bool Wake(unsigned first, unsigned end, State state, const char* divergence) {
    unsigned waiting = 0;
    bool together = true;
    for (unsigned i = first; i < end && i < count_; ++i) {
      waiting += threads_[i]->state == state ? 1 : 0;
      together = together && threads_[i]->site == threads_[first]->site;
    }
    if (waiting > 0 && (waiting != end - first || !together))
      Fail(cudaErrorLaunchFailure, divergence);
    if (waiting == 0 || failed_) return false;
    for (unsigned i = first; i < end; ++i) threads_[i]->state = State::kReady;
    return true;
  }

  const std::function<void()>* kernel_ = nullptr;
  std::unique_ptr<Thread> threads_[kMaxThreads];
  unsigned count_ = 0;
  Thread* current_ = nullptr;
  bool failed_ = false;
  Registers slots_[2][kMaxThreads] = {};
  char start_token_ = 0;
  char end_token_ = 0;
  char barrier_tokens_[2] = {};
};

thread_local constinit Block* block = nullptr;

void Block::Body() {
  Acquire(&block->start_token_);
  (*block->kernel_)();
  block->Wait(State::kDone, 0);
}

void RunGrid(const std::function<void()>& kernel, const std::string& name, dim3 grid, dim3 shape) {
#ifdef __SANITIZE_ADDRESS__
  static std::mutex one_at_a_time;  // Under ASan, shared memory is `static`.
  const std::lock_guard lock(one_at_a_time);
#endif
  thread_local const auto owned = std::make_unique<Block>();
  block = owned.get();
  mma_is_broken = FaultIs("wrong_mma");
  const ThreadOrder order = Order();
  const unsigned blocks = grid.x * grid.y * grid.z;
  unsigned working = 0;
  for (const unsigned i : Arrange(blocks, order)) {
    blockIdx = {i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y};
    if (StickyError() == cudaSuccess) block->Run(kernel, shape, order);
    working += block->worked ? 1 : 0;
  }
  Count(name + " blocks", blocks);
  // If no block shows any work, the kernel does it in ways that cannot be seen here.
  if (working > 0) Count(name + " working blocks", working);
}

}  // namespace

cudaError_t Launch(std::function<void()> thread, std::span<const uintptr_t> arguments, dim3 grid,
                   dim3 shape, size_t shared_bytes, cudaStream_t stream) {
  const uint64_t threads = uint64_t{shape.x} * shape.y * shape.z;
  if (threads == 0 || threads > kMaxThreads || shape.z > 64)
    return Refuse(cudaErrorInvalidConfiguration, "the block is empty or too large");
  if (grid.x == 0 || grid.y == 0 || grid.z == 0 || grid.x > 0x7FFFFFFF || grid.y > 65535 ||
      grid.z > 65535) {
    return Refuse(cudaErrorInvalidConfiguration, "the grid is empty or too large");
  }
  if (shared_bytes > kMaxSharedBytes)
    return Refuse(cudaErrorInvalidValue, "the kernel asks for too much shared memory");
  if (FaultIs("no_code"))
    return Refuse(cudaErrorNoKernelImageForDevice, "no kernel image is available for the device");
  cudaError_t error = CheckStream(stream);
  for (const uintptr_t word : arguments) {
    if (error != cudaSuccess) break;
    if (IsHostAddress(word) && !IsMappedMemory(word))
      error = Refuse(cudaErrorInvalidValue, "a kernel was given a host pointer");
    if (IsDeviceAddress(word))
      error = UseDeviceMemory(BitCast<const void*>(word), 0, Access::kRead, stream);
  }
  if (error != cudaSuccess || FaultIs("skip", next_kernel)) return error;
  Count("launches");
  if (stream->priority < 0) Count("high-priority launches");
  Enqueue(stream, [kernel = std::move(thread), name = next_kernel, grid, shape] {
    RunGrid(kernel, name, grid, shape);
  });
  return cudaSuccess;
}

void Barrier(int site) { block->Barrier(site); }
const Registers* Exchange(int site, Registers mine) { return block->Exchange(site, mine); }
unsigned LaneId() { return block->lane(); }

void NoteWork() { block->worked = true; }

void PushCopy(SharedCopy copy) {
  Thread& thread = block->current();
  if (thread.copy_count == std::size(thread.copies))
    Trap(cudaErrorLaunchFailure, "a thread has more copies under way than are simulated");
  thread.copies[thread.copy_count++] = copy;
}

SharedCopy PopCopy() {
  Thread& thread = block->current();
  return thread.copy_count > 0 ? thread.copies[--thread.copy_count] : SharedCopy();
}

void Trap(cudaError_t error, const char* why) {
  block->Fail(error, why);
  block->Wait(State::kDone, 0);
  std::abort();  // The fiber is never resumed.
}

}  // namespace tercet::sim
