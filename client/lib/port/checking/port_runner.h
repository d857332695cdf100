// Runs cases on the port, and has the server compare its outcomes with the reference's.

#ifndef TERCET_CLIENT_LIB_PORT_CHECKING_PORT_RUNNER_H_
#define TERCET_CLIENT_LIB_PORT_CHECKING_PORT_RUNNER_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cpp/client.h"
#include "client/lib/port/process/process_pool.h"
#include "client/lib/port/report/case_result.h"

namespace tercet::port {

class PortRunner {
 public:
  // `command` is for the shell.
  PortRunner(const std::string& command, const RunLimits& limits, Client& client)
      : pool_({"/bin/sh", "-c", command}, /*preamble=*/"", /*is_reference=*/false, limits),
        client_(client) {}

  // `results` come with the reference's outcomes. This runs those that the reference answered, and
  // fills in the rest of each. Those after the one at which `stop` returns true are removed.
  // `one_at_a_time` is faster when most cases are expected to crash the port.
  absl::Status RunAndCompare(const std::string& function, v1::VerifyOptions options,
                             std::vector<CaseResult>& results, const StopCondition& stop,
                             bool one_at_a_time = false);

  const ProcessPool& pool() const { return pool_; }
  // Makes the next cases run in new processes.
  void Restart() { pool_.Restart(); }
  // Where the server made the last comparison.
  const v1::Execution& execution() const { return execution_; }

 private:
  absl::Status CompareValues(const v1::VerifyOptions& options, std::vector<CaseResult>& results);

  ProcessPool pool_;
  Client& client_;
  v1::Execution execution_;
  bool probed_ = false;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_CHECKING_PORT_RUNNER_H_
