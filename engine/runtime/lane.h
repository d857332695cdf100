// What the scheduler runs: calls, their items, and the lanes that items queue in.

#ifndef TERCET_ENGINE_RUNTIME_LANE_H_
#define TERCET_ENGINE_RUNTIME_LANE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "engine/runtime/call_context.h"
#include "engine/runtime/execution.h"
#include "engine/runtime/workspace.h"

namespace tercet {

class Lane;

// What the items of one Scheduler::Run share. A job derives from it to hold its inputs and outputs,
// and keeps it in its coroutine.
class Call {
 public:
  explicit Call(const CallContext& context) : context_(context), priority_(context.priority) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // Makes the call interactive, unless its caller chose a priority.
  void PreferInteractive() {
    if (priority_ == Priority::kUnspecified) priority_ = Priority::kInteractive;
  }
  const CallContext& context() const { return context_; }

  // Where each item ran, once the run has succeeded.
  const std::vector<Execution>& executions() const { return executions_; }

 private:
  friend class Scheduler;

  const CallContext& context_;
  Priority priority_;
  Clock::time_point arrival_;
  std::vector<Execution> executions_;
  std::function<void(absl::Status)> resume_;
  // The scheduler's mutex guards these two.
  absl::Status status_;
  size_t unfinished_ = 0;
};

// A call with one item, and one result, for each input.
template <typename Value>
class ItemCall : public Call {
 public:
  ItemCall(size_t count, const CallContext& context) : Call(context), results(count) {}

  // The results, each with where it ran.
  std::vector<Result<Value>> TakeResults() {
    for (size_t i = 0; i < results.size(); ++i) results[i].execution = executions()[i];
    return std::move(results);
  }

  std::vector<Result<Value>> results;
};

// Where an item of a device lane should run.
struct Affinity {
  // Its data is on this GPU. If that is retired, it runs anywhere.
  const Device* device = nullptr;
  // The CPU pool does it in less time than its data takes to cross the bus. So it runs there,
  // unless its caller requires a GPU.
  bool bus_bound = false;
};

struct Item {
  Lane* lane;
  uint64_t cost;  // In the lane's unit; at least 1.
  Affinity affinity = {};
  Call* call = nullptr;
  uint32_t index = 0;              // Among its call's items.
  const char* fallback = nullptr;  // If set, why this item must leave the GPU for the CPU.
  bool again = false;              // It has more to do in the same lane.
  absl::Status failure = {};       // If set, it fails the item's whole call, and no other.
};

// Calls `work` with the index of each item, under its call's CallContext::Meter.
template <typename Work>
void ForEachMetered(std::span<Item> batch, const Work& work) {
  for (size_t begin = 0, end = 0; begin < batch.size(); begin = end) {
    const Call* const call = batch[begin].call;
    while (end < batch.size() && batch[end].call == call) ++end;
    const absl::Status status = call->context().Meter([&] {
      for (size_t i = begin; i < end; ++i) {
        work(i);
        Checkpoint();
      }
      return absl::OkStatus();
    });
    for (size_t i = begin; i < end && !status.ok(); ++i) batch[i].failure = status;
  }
}

// One kind of work, done in batches that mix the items of many calls.
class Lane {
 public:
  struct Traits {
    std::string_view operation;  // For metrics.
    bool on_device = false;      // Otherwise it always runs on the CPU pool.
    bool mock = false;
    bool follows_up = false;  // Its items keep the Execution of the lane that did the real work.
    // A call of one item that costs at most this runs in the thread that submits it, since waking a
    // worker would take longer. The lane must then not use its workspace, nor pass the item on.
    uint64_t inline_cost = 0;
    // A call whose items cost at most this in all is interactive, unless its caller chose a
    // priority.
    uint64_t interactive_cost = 0;
  };

  explicit Lane(Traits traits) : traits_(traits) {}
  virtual ~Lane() = default;

  const Traits& traits() const { return traits_; }

  // The most cost in one batch. An item that costs more runs alone.
  virtual uint64_t Budget(const DeviceInfo& device) const = 0;

  virtual std::string_view Precision(const DeviceInfo& /*device*/) const { return "exact"; }

  // Whether idle CPU workers should lend their cores to its batches.
  virtual bool TakesHelp() const { return false; }

  // Runs a batch. It is called on many workers at once. To pass an item on, set its `lane` and
  // `cost`, or its `fallback`, or `again`. Put a bad item's error in its own result. An error that
  // is returned fails every call in the batch on the CPU. On a GPU the items are run again instead,
  // so they must be left as they were.
  virtual absl::Status Run(std::span<Item> batch, Workspace& workspace) = 0;

 private:
  const Traits traits_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_LANE_H_
