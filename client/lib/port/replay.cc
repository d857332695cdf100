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

}  // namespace

absl::StatusOr<RunReport> Replay(const ReplayOptions& options, Client& client, Observer& observer) {
  ASSIGN_OR_RETURN(std::vector<RecordedFunction> functions, ReadChosenCases(options));
  PortRunner port(options.port, options.limits, client);
  ReportCollector reports(port, observer);
  for (RecordedFunction& function : functions) {
    FailureBudget budget = FailureBudget::ForPort();
    RETURN_IF_ERROR(port.RunAndCompare(function.name, options.port.rule, function.cases,
                                       std::bind_front(&FailureBudget::Charge, &budget)));
    FunctionReport report = {.name = function.name, .parameters = function.parameters};
    ReportBuilder builder(report, function.operations);
    builder.Add(std::move(function.cases));
    report.findings = builder.SmallestDifferences();
    builder.Finish(budget.StopReason());
    reports.Add(std::move(report));
  }
  return std::move(reports).Finish();
}

}  // namespace tercet::port
