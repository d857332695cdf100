// The commands of `tercet`. Each prints its results, and returns an exit code or why it could not
// run.

#ifndef TERCET_CLIENT_CLI_COMMANDS_H_
#define TERCET_CLIENT_CLI_COMMANDS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"

namespace tercet::cli {

// In rising order of gravity.
enum ExitCode : uint8_t { kAllWell, kFindings, kFailed };

struct ParseCommand {
  std::vector<std::string> paths;
  v1::ParseOptions options;
};
absl::StatusOr<ExitCode> Run(const ParseCommand& command, Client& client, bool json);

struct EmbedCommand {
  std::string path;
  v1::EmbedOptions options;
};
absl::StatusOr<ExitCode> Run(const EmbedCommand& command, Client& client, bool json);

struct CompareCommand {
  std::string expected;
  std::string actual;
  v1::VerifyOptions options;
};
absl::StatusOr<ExitCode> Run(const CompareCommand& command, Client& client, bool json);

struct BenchCommand {
  std::string job = "embed";
  std::string input;
  double seconds = 10;
  int concurrency = 4;
  int batch = 32;
  v1::EmbedOptions options;
};
absl::StatusOr<ExitCode> Run(const BenchCommand& command, Client& client, bool json);

struct StatusCommand {};
absl::StatusOr<ExitCode> Run(const StatusCommand& command, Client& client, bool json);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COMMANDS_H_
