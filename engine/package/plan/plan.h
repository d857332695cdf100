// The order in which to port a package, and what is in the way. tercet/v1/plan.proto describes each
// field.

#ifndef TERCET_ENGINE_PACKAGE_PLAN_PLAN_H_
#define TERCET_ENGINE_PACKAGE_PLAN_PLAN_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/package/calls/call_graph.h"

namespace tercet::package {

// The values are those of tercet.v1.PortState.
enum class PortState : uint8_t { kUnported = 1, kDiffering, kInconclusive, kChecked };

struct Progress {
  PortState state = PortState::kUnported;
  int reached = 0;
  int branches = 0;
};

struct PlanOptions {
  struct Outcome {
    std::string module;
    std::string function;
    Progress progress;
  };

  bool for_wasm = false;
  std::vector<std::string> entries;
  std::string focus;
  std::vector<Outcome> outcomes;
};

struct PlannedDefinition : CallNode {
  struct Concern {
    python::flow::Concern concern;
    int line;
    uint32_t origin;
  };

  std::vector<uint32_t> callers;
  int step = 0;
  int cycle = 0;
  std::vector<Concern> concerns;
  std::string not_verifiable;
  Progress progress;
  bool ready = false;
};

struct ImportCycle {
  // The values are those of tercet.v1.ImportCycleKind.
  enum Kind : uint8_t { kOnImport = 1, kDeferred, kTypeChecking };

  Kind kind;
  std::vector<uint32_t> modules;
};

struct Plan {
  std::vector<PlannedDefinition>
      definitions;  // By step. Their indexes of one another are into this.
  uint32_t focus = kNoNode;
  std::vector<ImportCycle> import_cycles;
  std::vector<std::string> notes;
};

// `input.names` is ignored. It fails if an entry or the focus names no one definition.
absl::StatusOr<Plan> MakePlan(CallGraphInput input, const PlanOptions& options);

}  // namespace tercet::package

#endif  // TERCET_ENGINE_PACKAGE_PLAN_PLAN_H_
