// The original: its functions as the server reads them, and the Python processes that run them.

#ifndef TERCET_CLIENT_CLI_VERIFY_REFERENCE_H_
#define TERCET_CLIENT_CLI_VERIFY_REFERENCE_H_

#include <memory>
#include <string>
#include <vector>

#include "client/cli/verify/config.h"
#include "client/cli/verify/side.h"
#include "client/cpp/client.h"

namespace tercet::cli {

struct ReferenceOptions {
  std::string path;
  std::string config;
  std::string python = "python3";
  std::vector<std::string> functions;
  int64_t cases = 2000;
  uint64_t seed = 0;
  int int_bits = 0;  // 0 if it is not given.
};

struct Reference {
  static absl::StatusOr<Reference> Open(const ReferenceOptions& options, Client& client);

  // Starts Python, and fails if the module cannot be imported.
  absl::Status Start(const RunLimits& limits);

  ReferenceOptions options;
  Config config;
  v1::ReferenceModule module;
  std::vector<v1::ReferenceFunction> functions;
  std::unique_ptr<Side> side;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_REFERENCE_H_
