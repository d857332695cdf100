// Lets idle threads share in the loops of one stream's ops.

#ifndef TERCET_KERNELS_CPU_CREW_H_
#define TERCET_KERNELS_CPU_CREW_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"

namespace tercet::cpu {

// Its helpers spin, since an op of a short query lasts less than waking a thread does.
class Crew {
 public:
  using Part = absl::FunctionRef<void(size_t begin, size_t end)>;

  // For the stream's thread. Calls `part` on ranges that cover [0, count), and waits for them.
  // There are at most `parts_each` for each thread, and just one if no thread helps.
  void Share(size_t count, size_t parts_each, Part part);

  // For any other thread. Runs parts for as long as `go_on` holds.
  void Help(absl::FunctionRef<bool()> go_on);

 private:
  // False if no part was left.
  bool RunPart();

  // These three are fixed while parts are left or running.
  const Part* part_ = nullptr;
  size_t count_ = 0;
  size_t parts_ = 0;
  std::atomic<size_t> left_ = 0;
  std::atomic<size_t> done_ = 0;
  std::atomic<size_t> helpers_ = 0;
  std::atomic<bool> out_of_memory_ = false;
};

}  // namespace tercet::cpu

#endif  // TERCET_KERNELS_CPU_CREW_H_
