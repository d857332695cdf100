#include "client/lib/port/replay.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/status.h"
#include "client/lib/port/checking/port_runner.h"
#include "client/lib/port/checking/report_collector.h"
#include "client/lib/port/process/failure_budget.h"
#include "client/lib/port/report/report_builder.h"
#include "client/lib/port/storage/recording.h"

namespace tercet::port {
namespace {

absl::StatusOr<std::vector<RecordedFunction>> ReadChosenCases(const ReplayOptions& options) {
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

absl::StatusOr<RunReport> Replay(const ReplayOptions& options, Client& client, Observer& observer) {
  ASSIGN_OR_RETURN(std::vector<RecordedFunction> functions, ReadChosenCases(options));
  PortOptions port_options = options.port;
  port_options.reference = functions[0].module;
  PortRunner port(port_options, options.limits, client);
  ReportCollector reports(port, observer);
  for (RecordedFunction& function : functions) {
    FailureBudget budget = FailureBudget::ForPort();
    RETURN_IF_ERROR(port.RunAndCompare(function.name, options.port.rule, function.cases,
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
