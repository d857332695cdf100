#include "engine/runtime/steps.h"

#include <memory>
#include <utility>

namespace tercet {

Async<absl::StatusOr<std::vector<Execution>>> StepLane::Queue(size_t count, uint64_t cost,
                                                              const CallContext& context,
                                                              void* state, Affinity affinity) {
  Step step(context, state);
  std::vector<Item> items(count, {this, cost, affinity});
  Async<absl::Status> run = scheduler_.Run(step, std::move(items));
  CO_RETURN_IF_ERROR(co_await run);
  co_return step.executions();
}

Async<absl::StatusOr<Execution>> TaskLane::ForEach(size_t count, const CallContext& context,
                                                   Task task, Affinity affinity) {
  CO_ASSIGN_OR_RETURN(const std::vector<Execution> executions,
                      co_await Queue(count, 1, context, &task, affinity));
  Execution all;
  for (const Execution& one : executions) AddExecution(one, all);
  co_return all;
}

Async<absl::Status> TaskLane::ForEachIndex(size_t count, const CallContext& context,
                                           std::function<void(size_t)> task) {
  Task whole = [&](const Item& item, Workspace& /*workspace*/) {
    task(item.index);
    return absl::OkStatus();
  };
  const auto ran = co_await Queue(count, 1, context, &whole);
  co_return ran.status();
}

Async<absl::Status> TaskLane::Once(const CallContext& context, std::function<absl::Status()> task) {
  absl::Status status;
  CO_RETURN_IF_ERROR(co_await ForEachIndex(1, context, [&](size_t /*index*/) { status = task(); }));
  co_return status;
}

void AddExecution(const Execution& next, Execution& all) {
  if (all.device.empty()) {
    all = next;
    return;
  }
  all.compute_seconds += next.compute_seconds;
  if (next.fallback_reason.empty() || !all.fallback_reason.empty()) return;
  all.device = next.device;
  all.implementation = next.implementation;
  all.fallback_reason = next.fallback_reason;
}

}  // namespace tercet
