// Coroutines, in which every job is written. One holds no thread while it waits, and goes on in
// whichever thread ended the wait. So it does only light work itself, and gives the rest to a lane.
//
// GCC 12 copies a temporary in a co_await expression bit by bit. Lambdas there must capture by
// reference, and aggregates must be named first.

#ifndef TERCET_ENGINE_RUNTIME_ASYNC_H_
#define TERCET_ENGINE_RUNTIME_ASYNC_H_

#include <atomic>
#include <coroutine>
#include <exception>
#include <functional>
#include <future>
#include <new>
#include <utility>

#include "base/status.h"

namespace tercet {

// `T` is absl::Status or an absl::StatusOr. It starts when it is awaited.
template <typename T>
class [[nodiscard]] Async {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the language sets these names.
  struct promise_type {
    struct Return : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };

    Async get_return_object() {
      return Async(std::coroutine_handle<promise_type>::from_promise(*this));
    }
    std::suspend_always initial_suspend() { return {}; }
    Return final_suspend() noexcept { return {}; }
    void return_value(T given) { value = std::move(given); }
    void unhandled_exception() {
      try {
        throw;
      } catch (const std::bad_alloc&) {
        value = absl::ResourceExhaustedError("the server ran out of memory");
      } catch (...) {
        std::terminate();
      }
    }

    T value;
    std::coroutine_handle<> caller;
  };
  // NOLINTEND(readability-identifier-naming)

  Async(Async&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Async() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return handle_;
  }
  T await_resume() { return std::move(handle_.promise().value); }

 private:
  explicit Async(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

// A coroutine that starts at once, and that nothing waits for.
struct Detached {
  struct promise_type {  // NOLINT(readability-identifier-naming)
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

// Runs `work` until it first waits, and returns. `done` later gets its result, on any thread.
template <typename T, typename Done>
Detached Spawn(Async<T> work, Done done) {
  T result = co_await work;
  done(std::move(result));
}

// Runs `work`, and holds this thread until it ends.
template <typename T>
T BlockOn(Async<T> work) {
  std::promise<T> promise;
  std::future<T> future = promise.get_future();
  Spawn(std::move(work),
        [promise = std::move(promise)](T result) mutable { promise.set_value(std::move(result)); });
  return future.get();
}

// Awaits a function that takes a callback, and may call it on any thread, possibly at once.
template <typename T>
class Callback {
 public:
  using Start = std::function<void(std::function<void(T)>)>;
  explicit Callback(Start start) : start_(std::move(start)) {}

  bool await_ready() const { return false; }
  // The callback and this function race. Whichever ends last resumes the coroutine.
  bool await_suspend(std::coroutine_handle<> caller) {
    start_([this, caller](T value) {
      value_ = std::move(value);
      if (one_ended_.exchange(true)) caller.resume();
    });
    return !one_ended_.exchange(true);
  }
  T await_resume() { return std::move(value_); }

 private:
  Start start_;
  T value_ = T();
  std::atomic<bool> one_ended_ = false;
};

#define CO_RETURN_IF_ERROR(...)           \
  do {                                    \
    absl::Status failure;                 \
    failure = __VA_ARGS__;                \
    if (!failure.ok()) co_return failure; \
  } while (false)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define CO_ASSIGN_OR_RETURN(target, ...)                                                       \
  auto TERCET_JOIN(result_, __LINE__) = __VA_ARGS__;                                           \
  if (!TERCET_JOIN(result_, __LINE__).ok()) co_return TERCET_JOIN(result_, __LINE__).status(); \
  target = *std::move(TERCET_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_ASYNC_H_
