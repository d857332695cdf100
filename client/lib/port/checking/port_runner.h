// Runs cases on the port, and has the server compare its outcomes with the reference's.

#ifndef TERCET_CLIENT_LIB_PORT_CHECKING_PORT_RUNNER_H_
#define TERCET_CLIENT_LIB_PORT_CHECKING_PORT_RUNNER_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "client/cpp/client.h"
#include "client/lib/port/checking/port_options.h"
#include "client/lib/port/process/port_command.h"
#include "client/lib/port/process/process_pool.h"
#include "client/lib/port/report/case_result.h"

namespace tercet::port {

class PortRunner {
 public:
  // For a port that is a command.
  PortRunner(const PortOptions& options, const RunLimits& limits, Client& client)
      : PortRunner(options, StartCommand(options, limits), client) {}
  PortRunner(PortOptions options, std::unique_ptr<ProcessPool> pool, Client& client)
      : options_(std::move(options)), pool_(std::move(pool)), client_(client) {}

  // `results` come with the reference's outcomes. This runs those that the reference answered, and
  // fills in the rest of each. Those after the one at which `stop` returns true are removed.
  // `one_at_a_time` is faster when most cases are expected to crash the port.
  absl::Status RunAndCompare(const std::string& function, v1::VerifyOptions options,
                             std::vector<CaseResult>& results, const StopCondition& stop,
                             bool one_at_a_time = false);

  const ProcessPool& pool() const { return *pool_; }
  // Makes the next cases run in new processes.
  void Restart() { pool_->Restart(); }
  // Where the server made the last comparison.
  const v1::Execution& execution() const { return execution_; }

 private:
  absl::Status CompareValues(const v1::VerifyOptions& options, std::vector<CaseResult>& results);

  const PortOptions options_;
  const std::unique_ptr<ProcessPool> pool_;
  Client& client_;
  v1::Execution execution_;
  bool probed_ = false;
};

}  // namespace tercet::port

#endif  // TERCET_CLIENT_LIB_PORT_CHECKING_PORT_RUNNER_H_
