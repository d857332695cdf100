// Prints a run's reports as they come, and ends the run.

#ifndef TERCET_CLIENT_CLI_VERIFY_SUMMARY_H_
#define TERCET_CLIENT_CLI_VERIFY_SUMMARY_H_

#include <string>
#include <vector>

#include "client/cli/exit_code.h"
#include "client/cli/verify/commands.h"
#include "client/cli/verify/port.h"

namespace tercet::cli {

class Summary {
 public:
  Summary(const PortOptions& options, const Port& port, bool json)
      : options_(options), port_(port), json_(json) {}

  void Add(FunctionReport report);
  absl::StatusOr<ExitCode> Finish(const std::string& suite);

 private:
  void Flush();

  const PortOptions& options_;
  const Port& port_;
  const bool json_;
  std::vector<FunctionReport> reports_;
  size_t printed_ = 0;
};

// One word for a POSIX shell.
std::string ShellWord(std::string_view word);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_SUMMARY_H_
