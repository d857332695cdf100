// What the scheduler runs: calls, their items, and the lanes that items queue in.

#ifndef TERCET_ENGINE_RUNTIME_LANE_H_
#define TERCET_ENGINE_RUNTIME_LANE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "engine/runtime/execution.h"
#include "engine/runtime/workspace.h"

namespace tercet {

class Lane;

// One request. Each job derives from it to hold its inputs and outputs.
class Call {
 public:
  explicit Call(CallContext options) : options_(std::move(options)) {}
  virtual ~Call() = default;

 protected:
  // Called once, when no item is queued or running. Without an error every item
  // has run, and `executions` has an entry for each.
  virtual void Complete(const absl::Status& status, std::span<const Execution> executions) = 0;

 private:
  friend class Scheduler;

  CallContext options_;
  Clock::time_point arrival_;
  std::vector<Execution> executions_;
  // The rest is guarded by the scheduler's mutex.
  absl::Status status_;
  size_t unfinished_ = 0;
  size_t bytes_ = 0;
  size_t* queued_bytes_ = nullptr;
};

// A call with one item, and one result, for each input.
template <typename Value>
class ItemCall : public Call {
 public:
  ItemCall(size_t count, CallContext options, Done<Value> done)
      : Call(std::move(options)), results(count), done_(std::move(done)) {}

  std::vector<Result<Value>> results;

 protected:
  void Complete(const absl::Status& status, std::span<const Execution> executions) override {
    if (!status.ok()) return done_(status);
    for (size_t i = 0; i < results.size(); ++i) results[i].execution = executions[i];
    done_(std::move(results));
  }

 private:
  Done<Value> done_;
};

struct Item {
  Lane* lane;
  uint64_t cost;  // In the lane's unit; at least 1.
  Call* call = nullptr;
  uint32_t index = 0;              // Among its call's items.
  const char* fallback = nullptr;  // If set, why this item must leave the GPU for the CPU.
  bool again = false;              // It has more to do in the same lane.
};

// One kind of work, done in batches that mix the items of many calls.
class Lane {
 public:
  struct Traits {
    std::string_view operation;  // For metrics.
    bool on_device = false;      // Otherwise it always runs on the CPU pool.
    bool mock = false;
    bool follows_up = false;  // Its items keep the Execution of the lane that did the real work.
    // A call of one item that costs no more runs in the thread that submits it, since waking a
    // worker would take longer. The lane must not use its workspace, nor pass an item on.
    uint64_t inline_cost = 0;
    // A call that costs no more in all is interactive, unless it says otherwise.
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

  // Called on many workers at once. To pass an item on, set its `lane` and `cost`, or its
  // `fallback`, or `again`. A bad item gets its own error. One returned here fails every call in
  // the batch on the CPU; on a GPU the items are run again, so they must be left as they were.
  virtual absl::Status Run(std::span<Item> batch, Workspace& workspace) = 0;

 private:
  const Traits traits_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_LANE_H_
