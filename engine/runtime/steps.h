// Lanes for the steps of a coroutine.

#ifndef TERCET_ENGINE_RUNTIME_STEPS_H_
#define TERCET_ENGINE_RUNTIME_STEPS_H_

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "engine/runtime/async.h"
#include "engine/runtime/scheduler.h"

namespace tercet {

class StepLane : public Lane {
 public:
  StepLane(Scheduler& scheduler, Traits traits) : Lane(traits), scheduler_(scheduler) {}

 protected:
  // Runs `count` items, from which StateOf gives `state`. Returns where each ran.
  Async<absl::StatusOr<std::vector<Execution>>> Queue(size_t count, uint64_t cost,
                                                      const CallContext& context, void* state,
                                                      Affinity affinity = {});

  template <typename State>
  static State& StateOf(const Item& item) {
    return *static_cast<State*>(static_cast<Step*>(item.call)->state);
  }

 private:
  struct Step : Call {
    Step(const CallContext& context, void* given) : Call(context), state(given) {}
    void* const state;
  };

  Scheduler& scheduler_;
};

// Runs functions, one in each batch. Each should take some milliseconds, so that other work, and a
// cancellation, get their turn.
class TaskLane : public StepLane {
 public:
  using Task = std::function<absl::Status(Item&, Workspace&)>;

  enum Kind : uint8_t {
    kHost,    // Its tasks run under CallContext::Meter.
    kDevice,  // Its tasks take their memory from the workspace.
    kStore,   // Its tasks are never stopped halfway.
  };

  TaskLane(Scheduler& scheduler, std::string_view operation, Kind kind,
           std::string_view precision = "exact")
      : StepLane(scheduler, {.operation = operation, .on_device = kind == kDevice}),
        metered_(kind == kHost),
        precision_(precision) {}

  // Calls `task` with items 0 to count - 1, in parallel, under the rules of Lane::Run.
  Async<absl::StatusOr<Execution>> ForEach(size_t count, const CallContext& context, Task task,
                                           Affinity affinity = {});
  // The same on the host, for tasks that cannot fail.
  Async<absl::Status> ForEachIndex(size_t count, const CallContext& context,
                                   std::function<void(size_t)> task);
  Async<absl::Status> Once(const CallContext& context, std::function<absl::Status()> task);

  uint64_t Budget(const DeviceInfo& /*device*/) const override { return 1; }
  std::string_view Precision(const DeviceInfo& /*device*/) const override { return precision_; }
  absl::Status Run(std::span<Item> batch, Workspace& workspace) override {
    const auto task = [&] { return StateOf<Task>(batch[0])(batch[0], workspace); };
    return metered_ ? batch[0].call->context().Meter(task) : task();
  }

 private:
  const bool metered_;
  const std::string_view precision_;
};

// Merges `next` into `all`. Compute times add up, and if either fell back to the CPU, the result
// says so.
void AddExecution(const Execution& next, Execution& all);

}  // namespace tercet

#endif  // TERCET_ENGINE_RUNTIME_STEPS_H_
