#include "client/lib/port/checking/report_collector.h"

#include <utility>

#include "base/message_text.h"
#include "base/status.h"

namespace tercet::port {

void ReportCollector::Add(FunctionReport report) {
  if (report.verdict != FunctionReport::kSkipped) report.execution = port_.execution();
  run_.functions.push_back(std::move(report));
  if (port_.pool().has_answered()) NotifyObserver();
}

RunReport ReportCollector::Finish() && {
  for (FunctionReport& report : run_.functions) {
    // A run of one case keeps its finding, since that case may be the very one that crashes.
    if (!port_.pool().has_answered() && !report.findings.empty() && report.cases != 1)
      DiscardFindings(report);
  }
  NotifyObserver();
  run_.unattributed_output = port_.pool().unattributed_output();
  run_.execution = port_.execution();
  return std::move(run_);
}

void ReportCollector::DiscardFindings(FunctionReport& report) {
  const Outcome& outcome = report.findings[0].result.actual;
  run_.port_error =
      Cat("the port answered no case: ", Shown(outcome.text),
          outcome.printed.empty() ? "" : Cat("; it printed ", Shown(outcome.printed)));
  report.verdict = FunctionReport::kInconclusive;
  report.reason = run_.port_error;
  report.findings.clear();
  report.notes.clear();
  report.counts[CaseResult::kNotCompared] += std::exchange(report.counts[CaseResult::kValue], 0);
}

void ReportCollector::NotifyObserver() {
  for (; notified_ < run_.functions.size(); ++notified_)
    observer_.OnReport(run_.functions[notified_]);
}

}  // namespace tercet::port
