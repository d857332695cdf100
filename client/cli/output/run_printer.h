// Prints a run of `verify` or `replay`: each function's report as it comes, and then a summary.

#ifndef TERCET_CLIENT_CLI_OUTPUT_RUN_PRINTER_H_
#define TERCET_CLIENT_CLI_OUTPUT_RUN_PRINTER_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "client/cli/exit_code.h"
#include "client/cli/output/port_report.h"
#include "client/cli/output/progress.h"
#include "client/lib/port/observer.h"
#include "client/lib/port/report/run_report.h"

namespace tercet::cli {

class RunPrinter final : public port::Observer {
 public:
  // `module` is the reference's, if it is known.
  RunPrinter(bool json, ReplayLine replay, std::string module)
      : json_(json), replay_(std::move(replay)), module_(std::move(module)) {}

  void OnProgress(std::string_view function, int64_t done, int64_t total) override;
  void OnReport(const port::FunctionReport& report) override;

  // Prints the summary. A failed gate, such as `strict`, counts as a finding. Otherwise it is an
  // error if no function got a verdict.
  absl::StatusOr<ExitCode> Finish(const port::RunReport& run, bool strict);

 private:
  const bool json_;
  const ReplayLine replay_;
  const std::string module_;
  std::string progress_verb_;
  std::optional<Progress> progress_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_OUTPUT_RUN_PRINTER_H_
