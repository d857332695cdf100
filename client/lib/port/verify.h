// Runs a Python reference and its port on generated inputs, and reports where they differ.

#ifndef TERCET_CLIENT_LIB_PORT_VERIFY_H_
#define TERCET_CLIENT_LIB_PORT_VERIFY_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/port/checking/port_options.h"
#include "client/lib/port/observer.h"
#include "client/lib/port/process/run_limits.h"
#include "client/lib/port/reference/reference_options.h"
#include "client/lib/port/report/run_report.h"

namespace tercet::port {

struct VerifyOptions {
  ReferenceOptions reference;
  PortOptions port;
  RunLimits limits;
  // A JSON array. If it is set, only this case is run, and saved failures play no part.
  std::optional<std::string> args;
  // The file of saved failures, which are tried first. By default it is beside the reference.
  std::string failures;
  bool no_failures = false;  // Neither try nor save failures.
  double min_coverage =
      0;  // In percent. A function that reaches less of its branches is inconclusive.
};

absl::StatusOr<RunReport> Verify(const VerifyOptions& options, Client& client, Observer& observer,
                                 const Warn& warn);

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_VERIFY_H_
