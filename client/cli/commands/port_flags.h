// The flags that verify, record and replay share.

#ifndef TERCET_CLIENT_CLI_COMMANDS_PORT_FLAGS_H_
#define TERCET_CLIENT_CLI_COMMANDS_PORT_FLAGS_H_

#include <string>
#include <vector>

#include "client/cli/flags.h"
#include "client/cli/verify/commands.h"

namespace tercet::cli {

void AddLimitFlags(Flags& flags, RunLimits& limits);
void AddFunctionFlag(Flags& flags, std::vector<std::string>& functions);
void AddReferenceFlags(Flags& flags, ReferenceOptions& reference);
// Returns --port.
Flag AddPortFlags(Flags& flags, PortOptions& port);

// The command line that was given, less what chooses the cases and the outputs.
std::string RerunLine(const char* command, const std::vector<GivenFlag>& given);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COMMANDS_PORT_FLAGS_H_
