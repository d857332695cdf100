// The CPU's implementation of each op.

#ifndef TERCET_KERNELS_CPU_OPS_H_
#define TERCET_KERNELS_CPU_OPS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/cpu/helper_threads.h"
#include "kernels/device.h"

namespace tercet::cpu {

// One stream's state.
struct Context {
  HelperThreads helpers;
  std::vector<int32_t> quantized;  // The input of an int8 product, and its rows' ranges.
  std::vector<float> ranges;
};

// The CPU's arrays are all float32.
inline const float* AsFloats(const void* data) { return static_cast<const float*>(data); }
inline float* AsFloats(void* data) { return static_cast<float*>(data); }

// Grows `storage`, and returns room for `count` values that starts on a cache line.
template <typename T>
T* AlignedRoom(std::vector<T>& storage, size_t count) {
  constexpr size_t kLine = 64;
  if (storage.size() < count + kLine) storage.resize(count + kLine);
  return storage.data() + (0 - reinterpret_cast<uintptr_t>(storage.data())) % kLine / sizeof(T);
}

// Scratch memory that is valid until the thread's next call.
inline float* ThreadScratch(size_t count) {
  thread_local std::vector<float> storage;
  return AlignedRoom(storage, count);
}

// Calls `body` for each row. A few rows are not worth moving to another core.
template <typename Body>
void ForEachRow(Context& context, size_t rows, const Body& body) {
  const auto part = [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) body(row);
  };
  if (rows < 8) {
    part(0, rows);
  } else {
    context.helpers.ParallelFor(rows, 1, part);
  }
}

void Run(const GatherTokens& op, Context& context);
void Run(const MatMul& op, Context& context);
void Run(const BiasActivation& op, Context& context);
void Run(const AddNorm& op, Context& context);
void Run(const Rotate& op, Context& context);
void Run(const Attention& op, Context& context);
void Run(const Pool& op, Context& context);
void Run(const CompareTensors& op, Context& context);
void Run(const ParseFiles& op, Context& context);
void Run(const FillRandom& op, Context& context);

}  // namespace tercet::cpu

#endif  // TERCET_KERNELS_CPU_OPS_H_
