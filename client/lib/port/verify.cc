#include "client/lib/port/verify.h"

#include <unistd.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <utility>

#include "base/status.h"
#include "client/lib/port/checking/function_verifier.h"
#include "client/lib/port/checking/port_runner.h"
#include "client/lib/port/checking/report_collector.h"
#include "client/lib/port/reference/reference.h"
#include "client/lib/port/storage/saved_failures.h"

namespace tercet::port {
namespace {

void ApplyCoverageGate(double min_percent, FunctionReport& report) {
  if (!report.coverage || report.verdict == FunctionReport::kDiffers ||
      100.0 * static_cast<double>(report.coverage->reached) >=
          min_percent * static_cast<double>(report.coverage->branches))
    return;
  report.under_min_coverage = true;
  if (std::exchange(report.verdict, FunctionReport::kInconclusive) == FunctionReport::kNoDifference)
    report.reason = Cat("it reached under ", min_percent,
                        "% of the branches (--min-coverage); give it more --cases, or --examples");
}

// A run that is limited by time cannot be repeated anyway, so it goes on from the last such run.
ReferenceOptions WithDefaultCorpus(const VerifyOptions& options) {
  ReferenceOptions reference = options.reference;
  if (!reference.corpus.empty() || reference.seconds == 0 || options.no_failures) return reference;
  const std::filesystem::path file = reference.file_name();
  if (access((file.parent_path() / ".").c_str(), W_OK) == 0)
    reference.corpus =
        file.parent_path() / ".tercet" / file.filename().replace_extension(".corpus.jsonl");
  return reference;
}

}  // namespace

absl::StatusOr<RunReport> Verify(const VerifyOptions& options, Client& client, Observer& observer,
                                 const Warn& warn) {
  PortOptions port_options = options.port;
  port_options.reference = options.reference.module_name();
  ASSIGN_OR_RETURN(Reference reference, Reference::Open(WithDefaultCorpus(options), port_options,
                                                        options.limits, client));
  const bool uses_failures = !options.no_failures && !options.args;
  const std::string failures_path = options.failures.empty()
                                        ? SavedFailures::DefaultPath(options.reference.file_name())
                                        : options.failures;
  ASSIGN_OR_RETURN(SavedFailures failures,
                   uses_failures ? SavedFailures::Read(failures_path) : SavedFailures());
  std::optional<PortRunner> started;
  if (options.port.module.empty()) {
    started.emplace(port_options, options.limits, client);
  } else {
    ASSIGN_OR_RETURN(std::unique_ptr<ProcessPool> pool,
                     reference.runner().Serve(PythonRunner::kPort, reference.functions()));
    started.emplace(options.port, std::move(pool), client);
  }
  PortRunner& port = *started;
  ReportCollector reports(port, observer);
  for (const DrivenFunction& function : reference.functions()) {
    // A class's name also brings in its members, but --args is a case of just the one that is
    // named.
    if (options.args && function.name() != options.reference.functions[0]) continue;
    if (function.skipped()) {
      reports.Add({.name = function.name(), .reason = function.description.skip_reason()});
      continue;
    }
    // Each function of the reference starts in new processes, and a module may keep the same state.
    if (!options.port.module.empty()) port.Restart();
    FunctionVerifier verifier(reference, function, port, client, options.port.rule);
    ASSIGN_OR_RETURN(
        FunctionReport report,
        options.args ? std::move(verifier).RunOne(*options.args)
                     : std::move(verifier).RunGenerated(failures.Of(function.name()), observer));
    if (uses_failures && port.pool().has_answered()) {
      // Only a warning, so that a read-only folder still gets its verdict.
      if (const absl::Status saved = failures.Save(report); !saved.ok())
        warn(Cat("the failures were not saved: ", saved.message()));
    }
    ApplyCoverageGate(options.min_coverage, report);
    reports.Add(std::move(report));
  }
  RunReport run = std::move(reports).Finish();
  run.root = reference.root();
  return run;
}

}  // namespace tercet::port
