// What `tercet bench` is asked to do.

#ifndef TERCET_CLIENT_CLI_BENCH_OPTIONS_H_
#define TERCET_CLIENT_CLI_BENCH_OPTIONS_H_

#include <string>

#include "client/cli/commands.h"

namespace tercet::cli {

struct BenchCommand {
  std::string job = "embed";
  std::string input;
  double seconds = 10;
  int concurrency = 4;
  int batch = 32;
  v1::EmbedOptions options;
};
absl::StatusOr<ExitCode> Run(const BenchCommand& command, Client& client, bool json);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_BENCH_OPTIONS_H_
