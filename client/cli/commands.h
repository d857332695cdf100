// The commands of `tercet`. Each prints its results, and returns an exit code or why it could not
// run.

#ifndef TERCET_CLIENT_CLI_COMMANDS_H_
#define TERCET_CLIENT_CLI_COMMANDS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/compare/table.h"
#include "client/cli/walker.h"
#include "client/cpp/client.h"

namespace tercet::cli {

// In rising order of gravity.
enum ExitCode : uint8_t { kAllWell, kFindings, kFailed };

struct ParseCommand {
  FileSearch search;
  v1::ParseOptions options;
  v1::SourceFormat format = v1::SOURCE_FORMAT_UNSPECIFIED;  // Then by each file's name.
  bool quiet = false;
};
absl::StatusOr<ExitCode> Run(const ParseCommand& command, Client& client, bool json);

struct ApiCommand {
  ParseCommand parse;
  bool include_private = false;
  bool graph = false;
};
absl::StatusOr<ExitCode> Run(const ApiCommand& command, Client& client, bool json);

struct EmbedCommand {
  std::string path;
  v1::EmbedOptions options;
};
absl::StatusOr<ExitCode> Run(const EmbedCommand& command, Client& client, bool json);

struct TokenizeCommand {
  std::string path;
  v1::TokenizeOptions options;
};
absl::StatusOr<ExitCode> Run(const TokenizeCommand& command, Client& client, bool json);

struct CompareCommand {
  std::string expected;
  std::string actual;
  v1::VerifyOptions options;
  std::string key;
  bool by_position = false;
  TableOptions table;
};
absl::StatusOr<ExitCode> Run(const CompareCommand& command, Client& client, bool json);

struct BenchCommand {
  std::string job = "embed";
  std::string input;
  double seconds = 10;
  int concurrency = 4;
  double rate = 0;
  int batch = 32;
  v1::EmbedOptions options;
};
absl::StatusOr<ExitCode> Run(const BenchCommand& command, Client& client, bool json);

struct StatusCommand {};
absl::StatusOr<ExitCode> Run(const StatusCommand& command, Client& client, bool json);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COMMANDS_H_
