#include "client/lib/port/verify.h"

#include <utility>

#include "base/status.h"
#include "client/lib/port/checking/function_verifier.h"
#include "client/lib/port/checking/port_runner.h"
#include "client/lib/port/checking/report_collector.h"
#include "client/lib/port/reference/reference.h"
#include "client/lib/port/storage/saved_failures.h"

namespace tercet::port {

absl::StatusOr<RunReport> Verify(const VerifyOptions& options, Client& client, Observer& observer,
                                 const Warn& warn) {
  ASSIGN_OR_RETURN(Reference reference, Reference::Open(options.reference, client));
  const bool uses_failures = !options.no_failures && !options.args;
  const std::string failures_path = options.failures.empty()
                                        ? SavedFailures::DefaultPath(options.reference.path)
                                        : options.failures;
  ASSIGN_OR_RETURN(SavedFailures failures,
                   uses_failures ? SavedFailures::Read(failures_path) : SavedFailures());
  RETURN_IF_ERROR(reference.Start(options.limits));
  PortRunner port(options.port.command, options.limits, client);
  ReportCollector reports(port, observer);
  for (const v1::ReferenceFunction& function : reference.functions()) {
    if (!function.skip_reason().empty()) {
      reports.Add({.name = function.name(), .reason = function.skip_reason()});
      continue;
    }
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
    reports.Add(std::move(report));
  }
  return std::move(reports).Finish();
}

}  // namespace tercet::port
