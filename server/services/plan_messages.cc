#include "server/services/plan_messages.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/checkpoint.h"
#include "base/status.h"
#include "base/utf8.h"
#include "engine/package/plan/concerns.h"

namespace tercet {
namespace {

void MovePlanned(package::PlannedDefinition one, v1::PlannedDefinition& out) {
  Checkpoint();
  out.set_name(std::move(one.name));
  out.set_kind(static_cast<v1::PlannedKind>(one.kind));
  out.set_module(one.module);
  out.set_line(one.line);
  out.set_end_line(one.end_line);
  out.set_branches(one.branches);
  for (const package::CallNode::Call& call : one.calls) {
    out.add_calls(static_cast<int>(call.callee));
    if (call.guessed) out.add_guessed_calls(static_cast<int>(call.callee));
  }
  out.mutable_callers()->Add(one.callers.begin(), one.callers.end());
  out.set_resolved_call_count(one.resolved_calls);
  for (package::CallNode::Unresolved& call : one.unresolved) {
    v1::UnresolvedCall& added = *out.add_unresolved_calls();
    added.set_line(call.line);
    added.set_name(std::move(call.name));
  }
  out.set_step(one.step);
  out.set_cycle(one.cycle);
  for (const package::PlannedDefinition::Concern& concern : one.concerns) {
    v1::Concern& added = *out.add_concerns();
    added.set_kind(static_cast<int>(concern.concern));
    added.set_origin(static_cast<int>(concern.origin));
    added.set_line(concern.line);
  }
  out.set_not_verifiable(std::move(one.not_verifiable));
  out.set_state(static_cast<v1::PortState>(one.progress.state));
  out.set_reached_branches(one.progress.reached);
  out.set_measured_branches(one.progress.branches);
  out.set_ready(one.ready);
}

}  // namespace

absl::StatusOr<package::PlanOptions> ReadPlanOptions(const v1::PlanOptions& in) {
  // In the order of PortState.
  constexpr std::string_view kVerdicts[] = {"skipped", "differs", "inconclusive", "no_difference"};
  if (!v1::PortTarget_IsValid(in.target())) return Invalid("plan.target has an unknown value");
  package::PlanOptions out = {
      in.target() == v1::PORT_TARGET_WASM, {in.entries().begin(), in.entries().end()}, in.focus()};
  for (const v1::VerifyOutcome& outcome : in.outcomes()) {
    const auto* const verdict = std::ranges::find(kVerdicts, outcome.verdict());
    if (verdict == std::end(kVerdicts)) {
      return Invalid("plan.outcomes: the verdict of ", Utf8Prefix(outcome.function(), 200), " is '",
                     Utf8Prefix(outcome.verdict(), 50),
                     "', and not differs, no_difference, inconclusive or skipped");
    }
    // A run that passed over a function does not undo one that checked it.
    if (verdict == kVerdicts) continue;
    const auto state = static_cast<package::PortState>(verdict - kVerdicts + 1);
    out.outcomes.push_back(
        {outcome.module(), outcome.function(), {state, outcome.reached(), outcome.branches()}});
    Checkpoint();
  }
  return out;
}

void MovePlan(package::Plan plan, v1::Plan& out) {
  for (package::PlannedDefinition& one : plan.definitions)
    MovePlanned(std::move(one), *out.add_definitions());
  for (int i = 0; const package::ConcernText& text : package::kConcernTexts) {
    v1::ConcernKind& kind = *out.add_concern_kinds();
    kind.set_name(text.name);
    kind.set_is_blocker(package::IsBlocker(static_cast<python::flow::Concern>(i++)));
    kind.set_advice(text.advice);
  }
  for (const package::ImportCycle& cycle : plan.import_cycles) {
    v1::ImportCycle& added = *out.add_import_cycles();
    added.set_kind(static_cast<v1::ImportCycleKind>(cycle.kind));
    added.mutable_modules()->Add(cycle.modules.begin(), cycle.modules.end());
  }
  for (std::string& note : plan.notes) out.add_notes(std::move(note));
  if (plan.focus != package::kNoNode) out.set_focus(static_cast<int>(plan.focus));
}

}  // namespace tercet
