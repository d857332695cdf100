#include "client/lib/port/replay.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/status.h"
#include "client/lib/port/checking/port_runner.h"
#include "client/lib/port/checking/report_collector.h"
#include "client/lib/port/process/failure_budget.h"
#include "client/lib/port/report/report_builder.h"

namespace tercet::port {
namespace {

// No changed case can be run without the reference. So the recorded ones that lack the trigger must
// agree, nearly all.
bool IsCauseBorneOut(const CaseResult& difference, const RecordedFunction& function) {
  const Trigger trigger = Suspects(difference, function.operations)[0].trigger;
  if (trigger == Trigger::kNone) return true;
  int64_t agreeing = 0;
  int64_t differing = 0;
  for (const CaseResult& result : function.cases) {
    if (!Without(trigger, result.args).empty()) continue;
    agreeing += result.agrees() ? 1 : 0;
    differing += result.kind == difference.kind ? 1 : 0;
  }
  return !Without(trigger, difference.args).empty() && agreeing > 20 * differing;
}

}  // namespace

absl::StatusOr<std::vector<RecordedFunction>> ReadChosenCases(const ChosenCases& options) {
  ASSIGN_OR_RETURN(std::vector<RecordedFunction> functions, ReadRecording(options.recording));
  for (const std::string& name : options.functions) {
    if (std::ranges::count(functions, name, &RecordedFunction::name) == 0)
      return Invalid(options.recording, " has no case of `", name, "`");
  }
  for (RecordedFunction& function : functions) {
    const bool chosen =
        options.functions.empty() || std::ranges::count(options.functions, function.name) > 0;
    std::erase_if(function.cases, [&](const CaseResult& result) {
      return !chosen || options.id.value_or(result.id) != result.id;
    });
  }
  std::erase_if(functions, [](const RecordedFunction& function) { return function.cases.empty(); });
  if (functions.empty())
    return Invalid(options.recording, " has no case", options.id ? " with that id" : "");
  return functions;
}

absl::StatusOr<RunReport> Replay(std::vector<RecordedFunction> functions, PortOptions options,
                                 const RunLimits& limits, Client& client, Observer& observer) {
  options.reference = functions[0].module;
  PortRunner port(options, limits, client);
  ReportCollector reports(port, observer);
  for (RecordedFunction& function : functions) {
    observer.OnProgress(function.name, 0, std::ssize(function.cases));
    FailureBudget budget = FailureBudget::ForPort();
    RETURN_IF_ERROR(port.RunAndCompare(function.name, options.rule, function.cases,
                                       std::bind_front(&FailureBudget::Charge, &budget)));
    FunctionReport report = {.name = function.name, .parameters = function.parameters};
    ReportBuilder builder(report, function.operations);
    builder.Add(function.cases);
    report.findings = builder.SmallestDifferences();
    for (Finding& finding : report.findings) {
      if (!IsCauseBorneOut(finding.result, function)) finding.cause.clear();
    }
    builder.Finish(budget.StopReason());
    reports.Add(std::move(report));
  }
  return std::move(reports).Finish();
}

}  // namespace tercet::port
