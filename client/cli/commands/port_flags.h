// The flags that verify, record and replay share.

#ifndef TERCET_CLIENT_CLI_COMMANDS_PORT_FLAGS_H_
#define TERCET_CLIENT_CLI_COMMANDS_PORT_FLAGS_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/flags.h"
#include "client/cli/output/port_report.h"
#include "client/lib/port/checking/port_options.h"
#include "client/lib/port/process/run_limits.h"
#include "client/lib/port/reference/reference_options.h"

namespace tercet::cli {

void AddLimitFlags(Flags& flags, port::RunLimits& limits);
void AddFunctionFlag(Flags& flags, std::vector<std::string>& functions);
void AddReferenceFlags(Flags& flags, port::ReferenceOptions& reference);
// With --seconds, the default of --cases is no limit.
void LiftDefaultCases(const std::vector<GivenFlag>& given, port::ReferenceOptions& reference);
void AddPortFlags(Flags& flags, port::PortOptions& port);

// How verify and replay give their verdicts, besides printing them.
struct VerdictFlags {
  void AddTo(Flags& flags);
  // Writes the files that were asked for.
  absl::Status Write(std::span<const Suite> suites) const;

  bool strict = false;
  std::string junit;
  std::string results;
};

// The command line that was given, less what chooses the cases and the outputs.
std::string RerunLine(const char* command, const std::vector<GivenFlag>& given);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COMMANDS_PORT_FLAGS_H_
