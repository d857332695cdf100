// The least job that a scheduler can run.

#ifndef TERCET_TESTS_UNIT_RUNTIME_RUN_CALL_H_
#define TERCET_TESTS_UNIT_RUNTIME_RUN_CALL_H_

#include <utility>
#include <vector>

#include "engine/runtime/scheduler.h"

namespace tercet {

// `CallType` is an ItemCall<int> that is made from `source` and the context.
template <typename CallType, typename Source>
Async<Results<int>> RunCall(Scheduler& scheduler, Source source, CallContext context,
                            std::vector<Item> items) {
  CallType call(source, context);
  Async<absl::Status> run = scheduler.Run(call, std::move(items));
  CO_RETURN_IF_ERROR(co_await run);
  co_return call.TakeResults();
}

}  // namespace tercet

#endif  // TERCET_TESTS_UNIT_RUNTIME_RUN_CALL_H_
