// A stack on which one CUDA thread runs, with what the sanitizers must be told of it.

#ifndef TERCET_KERNELS_SIM_FIBER_H_
#define TERCET_KERNELS_SIM_FIBER_H_

#include <sanitizer/asan_interface.h>
#include <sanitizer/tsan_interface.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <memory>

namespace tercet::sim {

// ThreadSanitizer takes each fiber for a thread. A switch orders nothing, so it
// finds a race between two CUDA threads unless a barrier lies between them.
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
  Fiber() = default;
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() {
    ASAN_UNPOISON_MEMORY_REGION(stack_.get(), kStackBytes);
#ifdef TERCET_SIM_TSAN
    __tsan_destroy_fiber(thread_);
#endif
  }

  // The next Resume calls `body`, which must end with a Yield.
  void Reset(void (*body)()) {
    body_ = body;
    ASAN_UNPOISON_MEMORY_REGION(stack_.get() + kStackBytes - 4096, 4096);
    context_ =
        boost::context::detail::make_fcontext(stack_.get() + kStackBytes, kStackBytes, Enter);
  }

  // From the scheduler. Returns when the fiber yields.
  void Resume() {
#ifdef TERCET_SIM_TSAN
    scheduler_thread_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(thread_, __tsan_switch_to_fiber_no_sync);
#endif
#ifdef __SANITIZE_ADDRESS__
    void* saved = nullptr;
    __sanitizer_start_switch_fiber(&saved, stack_.get(), kStackBytes);
#endif
    context_ = boost::context::detail::jump_fcontext(context_, this).fctx;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
#endif
  }

  // From the fiber.
  void Yield() {
#ifdef TERCET_SIM_TSAN
    __tsan_switch_to_fiber(scheduler_thread_, __tsan_switch_to_fiber_no_sync);
#endif
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fake_stack_, scheduler_stack_, scheduler_stack_bytes_);
#endif
    Arrive(boost::context::detail::jump_fcontext(scheduler_, nullptr));
  }

 private:
  // A sanitizer writes its report on the stack that it is on.
  static constexpr size_t kStackBytes = size_t{128} << 10;

  static void Enter(boost::context::detail::transfer_t from) {
    auto* fiber = static_cast<Fiber*>(from.data);
    fiber->Arrive(from);
    fiber->body_();
  }

  void Arrive(boost::context::detail::transfer_t from) {
    scheduler_ = from.fctx;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(fake_stack_, &scheduler_stack_, &scheduler_stack_bytes_);
#endif
  }

  std::unique_ptr<char[]> stack_ = std::make_unique_for_overwrite<char[]>(kStackBytes);
  void (*body_)() = nullptr;
  boost::context::detail::fcontext_t context_ = nullptr;
  boost::context::detail::fcontext_t scheduler_ = nullptr;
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
