#include "client/cli/output/run_printer.h"

#include <algorithm>
#include <cstdio>

#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output/print.h"

namespace tercet::cli {

void RunPrinter::OnProgress(std::string_view function, int64_t done, int64_t total) {
  if (done == 0) {
    progress_verb_ = Cat(function, ":");
    progress_.emplace(progress_verb_, "case");
  }
  if (progress_) progress_->Show(done, total);
}

void RunPrinter::OnReport(const port::FunctionReport& report) {
  if (json_) {
    PrintRaw(ReportToJson(report, module_, replay_));
  } else {
    for (const std::string& line : ReportLines(report, replay_)) Print(line);
  }
  std::fflush(stdout);
}

absl::StatusOr<ExitCode> RunPrinter::Finish(const port::RunReport& run, bool strict) {
  using port::FunctionReport;
  if (!run.unattributed_output.empty())
    PrintError(
        Cat("outside any case, the port printed ", Shown(JsonString(run.unattributed_output))));
  const int64_t differing = run.count(FunctionReport::kDiffers);
  const int64_t agreeing = run.count(FunctionReport::kNoDifference);
  if (!json_) {
    Places places;
    if (!run.execution.device().empty()) places.Add(run.execution);
    Print(Cat(Count(std::ssize(run.functions), "function"),
              places.Text().empty() ? "" : ", compared", places.Text(), ": ", differing,
              " differing, ", agreeing, " with no difference found, ",
              run.count(FunctionReport::kInconclusive), " inconclusive, ",
              run.count(FunctionReport::kSkipped), " skipped."));
  }
  const bool gate_fails = std::ranges::any_of(run.functions, [&](const FunctionReport& report) {
    return report.under_min_coverage || (strict && report.verdict != FunctionReport::kNoDifference);
  });
  if (gate_fails && run.port_error.empty()) return kFindings;
  if (differing + agreeing > 0) return differing > 0 ? kFindings : kAllWell;
  return Invalid(
      run.port_error.empty() ? "every function was skipped or inconclusive" : run.port_error,
      ", so nothing is verified");
}

}  // namespace tercet::cli
