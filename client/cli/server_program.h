// The `tercetd` that is installed beside `tercet`.

#ifndef TERCET_CLIENT_CLI_SERVER_PROGRAM_H_
#define TERCET_CLIENT_CLI_SERVER_PROGRAM_H_

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace tercet::cli {

// The settings that a command passes on to tercetd. An empty one keeps tercetd's default.
struct ServerSettings {
  std::vector<std::string> ToFlags() const;

  std::string device;
  std::string model;
  std::string precision;
  std::string parse_device;
  std::string store;
  std::string reranker;  // A second model.
};

std::string ServerProgram();

// Replaces this process with tercetd. Returns only on failure.
absl::Status ExecServer(std::vector<std::string> flags);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_SERVER_PROGRAM_H_
