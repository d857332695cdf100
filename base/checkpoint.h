// Lets long work be stopped from outside, when its call has expired or has run out of memory.
//
// A loop whose length a caller controls calls Checkpoint. Under RunInterruptibly that may unwind
// the stack, so call it only where every object is whole. Anywhere else it does nothing.

#ifndef TERCET_BASE_CHECKPOINT_H_
#define TERCET_BASE_CHECKPOINT_H_

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace tercet {

// The state of the thread's interruptible work.
struct Interruptible {
  static constexpr int64_t kStepsPerCheck = 2048;

  // What RunInterruptibly catches.
  struct Stop {
    absl::Status why;
  };

  [[gnu::noinline]] void Check() {
    steps_left = kStepsPerCheck;
    if (check == nullptr) return;
    const int64_t taken = allocated;
    allocated = 0;
    if (absl::Status why = (*check)(taken); !why.ok()) throw Stop{why};
  }

  int64_t steps_left = 0;
  int64_t allocated = 0;  // Since the last check, less what was freed.
  const absl::FunctionRef<absl::Status(int64_t)>* check = nullptr;
};

inline thread_local constinit Interruptible interruptible;

// A step is a fraction of a microsecond.
inline void Checkpoint(int64_t steps = 1) {
  interruptible.steps_left -= steps;
  if (interruptible.steps_left < 0) [[unlikely]]
    interruptible.Check();
}

// For allocators. Taking memory brings the next check nearer. `bytes` is negative for a release.
inline void CountAllocation(int64_t bytes) {
  interruptible.allocated += bytes;
  if (bytes > 0) interruptible.steps_left -= bytes >> 7;
}

// As a member, it makes each copy of its owner a checkpoint.
struct CheckpointOnCopy {
  CheckpointOnCopy() = default;
  CheckpointOnCopy(const CheckpointOnCopy& /*other*/) { Checkpoint(); }
  CheckpointOnCopy(CheckpointOnCopy&&) = default;
  CheckpointOnCopy& operator=(const CheckpointOnCopy&) = default;
  CheckpointOnCopy& operator=(CheckpointOnCopy&&) = default;
  ~CheckpointOnCopy() = default;
};

// While it lives, the thread's work is neither stopped nor counted. It is for what all calls share,
// such as a model.
class Uninterrupted {
 public:
  Uninterrupted() : outer_(interruptible) { interruptible = {Interruptible::kStepsPerCheck}; }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { interruptible = outer_; }

 private:
  const Interruptible outer_;
};

// Runs `work`. Now and then, and at the end, `check` is given the bytes that it has taken since the
// last time. If that fails, the work stops, and the failure is returned.
inline absl::Status RunInterruptibly(absl::FunctionRef<absl::Status(int64_t)> check,
                                     absl::FunctionRef<absl::Status()> work) {
  const Uninterrupted outer;
  interruptible.check = &check;
  try {
    absl::Status status = work();
    if (status.ok()) interruptible.Check();
    return status;
  } catch (const Interruptible::Stop& stop) {
    check(interruptible.allocated).IgnoreError();  // Unwinding has freed what the work held.
    return stop.why;
  }
}

}  // namespace tercet

#endif  // TERCET_BASE_CHECKPOINT_H_
