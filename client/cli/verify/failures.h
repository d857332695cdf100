// The arguments of earlier findings, kept as JSON Lines of {function, args}.

#ifndef TERCET_CLIENT_CLI_VERIFY_FAILURES_H_
#define TERCET_CLIENT_CLI_VERIFY_FAILURES_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/verify/trial.h"

namespace tercet::cli {

class Failures {
 public:
  // A file that does not exist has none.
  static absl::StatusOr<Failures> Read(const std::string& path);

  // The newest first.
  const std::vector<std::string>& Of(const std::string& function) { return by_function_[function]; }

  // Those that have been fixed stay, to catch a relapse.
  absl::Status Save(const FunctionReport& report);

 private:
  std::string path_;
  std::map<std::string, std::vector<std::string>> by_function_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_FAILURES_H_
