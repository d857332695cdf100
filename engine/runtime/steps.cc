#include "engine/runtime/steps.h"

#include <memory>
#include <utility>

namespace tercet {

void StepLane::Step::Complete(const absl::Status& status, std::span<const Execution> executions) {
  if (!status.ok()) return done(status);
  done(std::vector(executions.begin(), executions.end()));
}

Async<absl::StatusOr<std::vector<Execution>>> StepLane::Queue(size_t count, uint64_t cost,
                                                              const CallContext& options,
                                                              void* state) {
  Callback<absl::StatusOr<std::vector<Execution>>> ended([&](auto done) {
    auto step = std::make_unique<Step>(options);
    step->state = state;
    step->done = std::move(done);
    scheduler_.Submit(Scheduler::kAdmitted, std::move(step), 0,
                      std::vector<Item>(count, {this, cost}));
  });
  co_return co_await ended;
}

Async<absl::StatusOr<Execution>> TaskLane::ForEach(size_t count, const CallContext& options,
                                                   Task task) {
  CO_ASSIGN_OR_RETURN(const std::vector<Execution> executions,
                      co_await Queue(count, 1, options, &task));
  Execution all;
  for (const Execution& one : executions) AddExecution(one, all);
  co_return all;
}

Async<absl::Status> TaskLane::ForEachIndex(size_t count, const CallContext& options,
                                           std::function<void(size_t)> task) {
  Task whole = [&](const Item& item, Workspace& /*workspace*/) {
    task(item.index);
    return absl::OkStatus();
  };
  const auto ran = co_await Queue(count, 1, options, &whole);
  co_return ran.status();
}

Async<absl::Status> TaskLane::Once(const CallContext& options, std::function<absl::Status()> task) {
  absl::Status status;
  CO_RETURN_IF_ERROR(co_await ForEachIndex(1, options, [&](size_t /*index*/) { status = task(); }));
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
