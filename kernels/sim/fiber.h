// The stack on which one CUDA thread runs. It tells the sanitizers about each switch of stacks.

#ifndef TERCET_KERNELS_SIM_FIBER_H_
#define TERCET_KERNELS_SIM_FIBER_H_

#include <sanitizer/asan_interface.h>
#include <sanitizer/tsan_interface.h>

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <memory>
#include <utility>

namespace tercet::sim {

// ThreadSanitizer treats each fiber as a thread. A switch does not synchronise, so it reports a
// race between two CUDA threads unless a barrier orders them, by way of these two functions.
inline void Release([[maybe_unused]] void* token) {
#ifdef TERCET_SIM_TSAN
  __tsan_release(token);
#endif
}
inline void Acquire([[maybe_unused]] void* token) {
#ifdef TERCET_SIM_TSAN
  __tsan_acquire(token);
#endif
}

class Fiber {
 public:
  // The fiber calls `body` again each time that it returns, so one stack serves many blocks.
  explicit Fiber(void (*body)()) : body_(body), context_() {}
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() {
    ASAN_UNPOISON_MEMORY_REGION(stack_.get(), kStackBytes);
#ifdef TERCET_SIM_TSAN
    __tsan_destroy_fiber(thread_);
#endif
  }

  // Called by the scheduler. Runs the fiber until it yields.
  void Resume() {
#ifdef TERCET_SIM_TSAN
    scheduler_thread_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(thread_, __tsan_switch_to_fiber_no_sync);
#endif
#ifdef __SANITIZE_ADDRESS__
    void* saved = nullptr;
    __sanitizer_start_switch_fiber(&saved, stack_.get(), kStackBytes);
#endif
    // Creating a context briefly runs on its stack, so that too must follow the calls above.
    if (!context_) context_ = NewContext();
    context_ = std::move(context_).resume();
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
#endif
  }

  // Called on the fiber. Returns when the scheduler resumes it.
  void Yield() {
#ifdef TERCET_SIM_TSAN
    __tsan_switch_to_fiber(scheduler_thread_, __tsan_switch_to_fiber_no_sync);
#endif
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fake_stack_, scheduler_stack_, scheduler_stack_bytes_);
#endif
    *scheduler_ = std::move(*scheduler_).resume();
    FinishSwitch();
  }

 private:
  using Context = boost::context::fiber;

  // Large enough for a sanitizer's report, which is written on the stack where the fault happened.
  static constexpr size_t kStackBytes = size_t{128} << 10;

  // Lends `stack_` to Boost, since AddressSanitizer must be told the stack's address.
  struct BorrowedStack {
    boost::context::stack_context allocate() const {
      boost::context::stack_context stack;
      stack.size = kStackBytes;
      stack.sp = bottom + kStackBytes;
      return stack;
    }
    void deallocate(boost::context::stack_context& /*stack*/) const {}

    char* bottom;
  };

  Context NewContext() {
    return {std::allocator_arg, BorrowedStack{stack_.get()},
            [this](Context&& scheduler) -> Context {
              scheduler_ = &scheduler;
              FinishSwitch();
              for (;;) body_();
            }};
  }

  void FinishSwitch() {
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(fake_stack_, &scheduler_stack_, &scheduler_stack_bytes_);
#endif
  }

  std::unique_ptr<char[]> stack_ = std::make_unique_for_overwrite<char[]>(kStackBytes);
  void (*const body_)();
  // The union keeps the context's destructor from running. It would throw an exception through a
  // kernel that a fault has stopped, and the context owns nothing outside `stack_`.
  union {
    Context context_;
  };
  Context* scheduler_ = nullptr;  // It lives on the fiber's stack.
#ifdef TERCET_SIM_TSAN
  void* thread_ = __tsan_create_fiber(0);
  void* scheduler_thread_ = nullptr;
#endif
#ifdef __SANITIZE_ADDRESS__
  void* fake_stack_ = nullptr;
  const void* scheduler_stack_ = nullptr;
  size_t scheduler_stack_bytes_ = 0;
#endif
};

}  // namespace tercet::sim

#endif  // TERCET_KERNELS_SIM_FIBER_H_
