// Writes a Rust crate that speaks the port's protocol, with a stub for each function.

#ifndef TERCET_CLIENT_CLI_VERIFY_SCAFFOLD_H_
#define TERCET_CLIENT_CLI_VERIFY_SCAFFOLD_H_

#include <string>

#include "client/cli/exit_code.h"
#include "client/cli/verify/reference.h"

namespace tercet::cli {

// The files that a user edits are left as they are, if they exist. `rerun` is the command line
// that verifies the same functions, less --port.
absl::StatusOr<ExitCode> WriteRustScaffold(const Reference& reference, const std::string& folder,
                                           const std::string& rerun, bool json);

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_VERIFY_SCAFFOLD_H_
