// Lets idle threads help with the loops of one stream's ops.

#ifndef TERCET_KERNELS_CPU_HELPER_THREADS_H_
#define TERCET_KERNELS_CPU_HELPER_THREADS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"

namespace tercet::cpu {

// The helpers spin, since an op of a short query takes less time than waking a thread.
class HelperThreads {
 public:
  using Part = absl::FunctionRef<void(size_t begin, size_t end)>;

  // Called by the stream's thread. Calls `part` on ranges that cover [0, count), and waits for them
  // all. There are at most `parts_each` ranges for each thread, and only one if no thread helps.
  void ParallelFor(size_t count, size_t parts_each, Part part);

  // Called by any other thread. Runs parts while `go_on` returns true.
  void Help(absl::FunctionRef<bool()> go_on);

 private:
  // Runs one part, or returns false if none is left.
  bool RunPart();

  // These three do not change while any part is waiting or running.
  const Part* part_ = nullptr;
  size_t count_ = 0;
  size_t parts_ = 0;
  std::atomic<size_t> left_ = 0;
  std::atomic<size_t> done_ = 0;
  std::atomic<size_t> helpers_ = 0;
  std::atomic<bool> out_of_memory_ = false;
};

}  // namespace tercet::cpu

#endif  // TERCET_KERNELS_CPU_HELPER_THREADS_H_
