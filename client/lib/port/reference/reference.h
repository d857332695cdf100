// The Python original: its functions as the server describes them, and the processes that run them.

#ifndef TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_H_
#define TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "client/lib/port/process/process_pool.h"
#include "client/lib/port/reference/reference_options.h"
#include "client/lib/port/report/case_result.h"
#include "client/lib/port/storage/config.h"

namespace tercet::port {

class Reference {
 public:
  // Reads the file and its config, and has the server describe the functions. It runs no Python.
  static absl::StatusOr<Reference> Open(const ReferenceOptions& options, Client& client);

  // Starts Python, unless every function is skipped. Fails if the module cannot be imported.
  absl::Status Start(const RunLimits& limits);

  // Runs `cases`, up to the one at which `stop` returns true. Each result has only its arguments
  // and the reference's outcome. Call Start first.
  absl::StatusOr<std::vector<CaseResult>> Run(const std::string& function,
                                              std::vector<std::string> cases,
                                              const StopCondition& stop);

  const ReferenceOptions& options() const { return options_; }
  const Config& config() const { return config_; }
  // The source and the bounds, from which the server makes inputs.
  const v1::ReferenceModule& module() const { return module_; }
  // Those that were asked for. One that cannot be run has a skip_reason.
  const std::vector<v1::ReferenceFunction>& functions() const { return functions_; }

 private:
  ReferenceOptions options_;
  Config config_;
  v1::ReferenceModule module_;
  std::vector<v1::ReferenceFunction> functions_;
  std::unique_ptr<ProcessPool> pool_;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_REFERENCE_REFERENCE_H_
