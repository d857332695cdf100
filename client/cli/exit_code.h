// The exit codes of `tercet`.

#ifndef TERCET_CLIENT_CLI_EXIT_CODE_H_
#define TERCET_CLIENT_CLI_EXIT_CODE_H_

#include <cstdint>

namespace tercet::cli {

enum ExitCode : uint8_t {
  kAllWell,
  kFindings,  // The job was done, and it found something, such as a syntax error or a mismatch.
  kFailed,    // The job could not be done.
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_EXIT_CODE_H_
