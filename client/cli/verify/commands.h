// The commands that hold a port against a Python reference.

#ifndef TERCET_CLIENT_CLI_VERIFY_COMMANDS_H_
#define TERCET_CLIENT_CLI_VERIFY_COMMANDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/exit_code.h"
#include "client/cli/verify/reference.h"

namespace tercet::cli {

struct PortOptions {
  std::string command;
  v1::VerifyOptions rule;
  std::string junit;
  std::string rerun;  // This command line, less what chooses the cases and the outputs.
};

struct VerifyJob {
  ReferenceOptions reference;
  RunLimits limits;
  PortOptions port;
  std::optional<std::string> args;
  std::string failures;
  bool no_failures = false;
  std::string scaffold;
  std::string output = "port";
};
absl::StatusOr<ExitCode> Run(const VerifyJob& command, Client& client, bool json);

struct RecordJob {
  ReferenceOptions reference;
  RunLimits limits;
  std::string output = "-";
};
absl::StatusOr<ExitCode> Run(const RecordJob& command, Client& client, bool json);

struct ReplayJob {
  std::string recording;
  std::vector<std::string> functions;
  std::optional<int64_t> id;
  RunLimits limits;
  PortOptions port;
};
absl::StatusOr<ExitCode> Run(const ReplayJob& command, Client& client, bool json);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_COMMANDS_H_
