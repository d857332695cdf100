#include "kernels/cpu/helper_threads.h"

#include <algorithm>
#include <new>
#include <thread>

namespace tercet::cpu {
namespace {

// Yields now and then, in case the awaited thread has no core to run on.
void Spin(unsigned& turns) {
  if (++turns % 128 == 0) std::this_thread::yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // namespace

void HelperThreads::ParallelFor(size_t count, size_t parts_each, Part part) {
  const size_t helpers = helpers_;
  if (helpers == 0 || count < 2) return part(0, count);
  part_ = &part;
  count_ = count;
  parts_ = std::min(count, parts_each * (helpers + 1));
  done_ = 0;
  left_ = parts_;
  while (RunPart()) continue;
  for (unsigned turns = 0; done_ < parts_;) Spin(turns);
  if (out_of_memory_.exchange(false)) throw std::bad_alloc();
}

void HelperThreads::Help(absl::FunctionRef<bool()> go_on) {
  ++helpers_;
  for (unsigned turns = 0; go_on();) {
    if (!RunPart()) Spin(turns);
  }
  --helpers_;
}

bool HelperThreads::RunPart() {
  size_t left = left_;
  while (left > 0 && !left_.compare_exchange_weak(left, left - 1)) continue;
  if (left == 0) return false;
  const size_t index = parts_ - left;
  try {
    (*part_)(count_* index / parts_, count_ * (index + 1) / parts_);
  } catch (const std::bad_alloc&) {
    out_of_memory_ = true;
  }
  ++done_;
  return true;
}

}  // namespace tercet::cpu
