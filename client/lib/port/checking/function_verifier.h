// Checks the port of one function against the reference, and shrinks the cases on which they
// differ.

#ifndef TERCET_CLIENT_LIB_PORT_CHECKING_FUNCTION_VERIFIER_H_
#define TERCET_CLIENT_LIB_PORT_CHECKING_FUNCTION_VERIFIER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/port/checking/port_runner.h"
#include "client/lib/port/observer.h"
#include "client/lib/port/reference/reference.h"
#include "client/lib/port/report/function_report.h"
#include "client/lib/port/report/likely_cause.h"

namespace tercet::port {

// It makes one report. The reference must have been started.
class FunctionVerifier {
 public:
  // `options` override the tolerances of the reference's config file.
  FunctionVerifier(Reference& reference, const DrivenFunction& function, PortRunner& port,
                   Client& client, const v1::VerifyOptions& options);

  // Runs the `saved` cases that still fit the function's types, and then the generated ones. Only
  // the generated ones are counted.
  absl::StatusOr<FunctionReport> RunGenerated(const std::vector<std::string>& saved,
                                              Observer& observer) &&;

  // Runs one case, a JSON array, and does not shrink it.
  absl::StatusOr<FunctionReport> RunOne(const std::string& args) &&;

 private:
  // Runs cases on the reference and then on the port. `stop` sees the port's outcomes.
  absl::StatusOr<std::vector<CaseResult>> RunOnBoth(std::vector<std::string> cases,
                                                    const StopCondition& stop,
                                                    bool one_at_a_time = false);
  absl::StatusOr<std::vector<Finding>> RunSaved(const std::vector<std::string>& saved);
  // Asks the server for `count` simpler forms of `args`. It fails with OUT_OF_RANGE if `args` do
  // not fit the function's types and bounds.
  absl::StatusOr<v1::ShrinkInputResponse> SimplerCases(const std::string& args, int64_t position,
                                                       int count);
  absl::StatusOr<Finding> Shrink(Finding finding);
  // Sets its cause, to one that a changed case confirms, or to "".
  absl::Status FindCause(Finding& finding);
  // False if the difference may come from a reference that varies from call to call.
  absl::StatusOr<bool> IsRepeatable(const CaseResult& result);
  // A set of objects has an order that depends on their addresses, and so on the process.
  absl::StatusOr<bool> IsSameInNewProcesses(const CaseResult& result);
  // Shrinks the finding and adds it to the report, unless that has one like it.
  absl::Status AddFinding(const Finding& finding);
  // Sets the `calls` of each finding.
  absl::Status ShowFindings();

  Reference& reference_;
  const DrivenFunction& function_;
  PortRunner& port_;
  Client& client_;
  const v1::VerifyOptions options_;
  const Operations operations_;
  FunctionReport report_;
  std::string unrepeatable_reason_;  // Set once the reference has given two results for one case.
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_CHECKING_FUNCTION_VERIFIER_H_
