// The Verify job.

#ifndef TERCET_ENGINE_COMPARE_VERIFY_JOB_H_
#define TERCET_ENGINE_COMPARE_VERIFY_JOB_H_

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "engine/compare/comparison.h"
#include "engine/compare/tensor.h"
#include "engine/runtime/execution.h"
#include "engine/runtime/scheduler.h"

namespace tercet {

// A tensor, or JSON text.
using Output = std::variant<std::monostate, Tensor, std::string>;

struct VerifyCase {
  Output expected;
  Output actual;
  std::string name;  // A tensor's name, which a tolerance's path can match.
};

struct VerifyRequest {
  std::vector<VerifyCase> cases;
  RuleOptions rule;
};

// Large tensors are compared in pieces, on a GPU only if the caller requires one. JSON always stays
// on the CPU pool.
class VerifyJob {
 public:
  VerifyJob();

  // The memory for the largest batch on `device`.
  static MemoryNeed Need(const DeviceInfo& device, int halvings);

  // Uses up the request.
  Async<Results<Comparison>> Run(Scheduler& scheduler, VerifyRequest& request,
                                 const CallContext& context);

 private:
  std::unique_ptr<Lane> host_lane_;
  std::unique_ptr<Lane> device_lane_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COMPARE_VERIFY_JOB_H_
