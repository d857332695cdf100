// Calls a function every so often, on a thread of its own.

#ifndef TERCET_SERVER_PERIODIC_H_
#define TERCET_SERVER_PERIODIC_H_

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

namespace tercet {

// It stops when the result is destroyed.
inline std::jthread Every(std::chrono::milliseconds period, std::function<void()> task) {
  return std::jthread([period, task = std::move(task)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any woken;
    std::unique_lock lock(mutex);
    while (!woken.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) task();
  });
}

}  // namespace tercet

#endif  // TERCET_SERVER_PERIODIC_H_
