// The port, and the judging of its outcomes against the reference's.

#ifndef TERCET_CLIENT_CLI_VERIFY_PORT_H_
#define TERCET_CLIENT_CLI_VERIFY_PORT_H_

#include <string>
#include <vector>

#include "client/cli/verify/side.h"
#include "client/cli/verify/trial.h"
#include "client/cpp/client.h"

namespace tercet::cli {

class Port {
 public:
  Port(const std::string& command, const RunLimits& limits, Client& client)
      : side_({"/bin/sh", "-c", command}, "", false, limits), client_(client) {}

  // Runs the trials that the reference has answered, and sets every result. Those after the one
  // that is `enough` are dropped.
  absl::Status Judge(const std::string& function, v1::VerifyOptions options,
                     std::vector<Trial>& trials, const Side::Enough& enough, bool singly = false);

  const Side& side() const { return side_; }
  void Restart() { side_.Restart(); }
  // That of the last comparison.
  const v1::Execution& execution() const { return execution_; }

 private:
  absl::Status Compare(const v1::VerifyOptions& options, std::vector<Trial>& trials);

  Side side_;
  Client& client_;
  v1::Execution execution_;
  bool probed_ = false;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_PORT_H_
