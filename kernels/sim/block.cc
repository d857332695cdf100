// Runs a kernel's blocks one after another, with a fiber for each CUDA thread.

#include <cuda_runtime.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/sim/stream.h"

thread_local constinit uint3 threadIdx = {}, blockIdx = {};

namespace tercet::sim {
namespace {

constexpr unsigned kWarpSize = 32;
constexpr size_t kStackBytes = size_t{64} << 10;

enum class State : uint8_t { kReady, kAtShuffle, kAtBarrier, kDone };

struct Thread {
  boost::context::fiber fiber;  // Of the thread while it waits, and of the scheduler while it runs.
  uint3 index = {};
  State state = State::kReady;
  uint64_t value = 0;  // What it gives to a shuffle, and then what it gets.
  unsigned source = 0;
};

thread_local Thread* current = nullptr;

void Wait(State state) {
  Thread& thread = *current;
  thread.state = state;
  thread.fiber = std::move(thread.fiber).resume();
}

// Runs a warp until all its threads have ended or reached a barrier. Returns false
// if only some of them reach a shuffle.
bool RunWarp(Thread* warp, unsigned lanes) {
  for (;;) {
    unsigned shuffling = 0;
    for (current = warp; current < warp + lanes; ++current) {
      if (current->state == State::kReady) {
        threadIdx = current->index;
        Thread& thread = *current;
        thread.fiber = std::move(thread.fiber).resume();
      }
      shuffling += current->state == State::kAtShuffle ? 1 : 0;
    }
    if (shuffling != kWarpSize) return shuffling == 0;
    uint64_t values[kWarpSize];
    for (unsigned lane = 0; lane < kWarpSize; ++lane) values[lane] = warp[lane].value;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      warp[lane].value = values[(lane ^ warp[lane].source) % kWarpSize];
      warp[lane].state = State::kReady;
    }
  }
}

bool RunBlock(const std::function<void()>& kernel, dim3 block) {
  thread_local boost::context::pooled_fixedsize_stack stacks(kStackBytes);
  const unsigned count = block.x * block.y * block.z;
  std::vector<Thread> threads(count);
  for (unsigned i = 0; i < count; ++i) {
    Thread& thread = threads[i];
    thread.index = {i % block.x, i / block.x % block.y, i / block.x / block.y};
    thread.fiber = {std::allocator_arg, stacks,
                    [&kernel, &thread](boost::context::fiber&& scheduler) {
                      thread.fiber = std::move(scheduler);
                      kernel();
                      thread.state = State::kDone;
                      return std::move(thread.fiber);
                    }};
  }
  for (;;) {
    for (unsigned first = 0; first < count; first += kWarpSize) {
      if (!RunWarp(&threads[first], std::min(kWarpSize, count - first))) return false;
    }
    const auto waiting = std::ranges::count(threads, State::kAtBarrier, &Thread::state);
    if (waiting != count) return waiting == 0;
    for (Thread& thread : threads) thread.state = State::kReady;
  }
}

}  // namespace

cudaError_t Launch(std::function<void()> thread, dim3 grid, dim3 block, cudaStream_t stream) {
  const uint64_t threads = uint64_t{block.x} * block.y * block.z;
  if (threads == 0 || threads > 1024 || block.z > 64 || grid.x == 0 || grid.y == 0 || grid.z == 0 ||
      grid.x > 0x7FFFFFFF || grid.y > 65535 || grid.z > 65535) {
    return cudaErrorInvalidConfiguration;
  }
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  stream->pending.emplace_back([kernel = std::move(thread), grid, block] {
    for (uint64_t i = 0; i < uint64_t{grid.x} * grid.y * grid.z; ++i) {
      blockIdx = {static_cast<unsigned>(i % grid.x), static_cast<unsigned>(i / grid.x % grid.y),
                  static_cast<unsigned>(i / grid.x / grid.y)};
      if (!RunBlock(kernel, block)) return cudaErrorLaunchFailure;
    }
    return cudaSuccess;
  });
  return cudaSuccess;
}

uint64_t ShuffleXor(unsigned /*mask*/, uint64_t value, int lanes) {
  Thread& thread = *current;
  thread.value = value;
  thread.source = lanes;
  Wait(State::kAtShuffle);
  return thread.value;
}

}  // namespace tercet::sim

void __syncthreads() {
  tercet::sim::Wait(tercet::sim::State::kAtBarrier);
}  // NOLINT: NVIDIA's name.
