// A command of `tercet`. Each is one file in commands/, and is listed in commands/all.h. Most call
// a server, and so derive from ClientCommand.

#ifndef TERCET_CLIENT_CLI_COMMAND_H_
#define TERCET_CLIENT_CLI_COMMAND_H_

#include "absl/status/statusor.h"
#include "client/cli/exit_code.h"
#include "client/cli/flags.h"

namespace tercet::cli {

class Command {
 public:
  Command(const char* name, const char* help) : name_(name), help_(help) {}
  // Flags hold references to a command's members.
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  const char* name() const { return name_; }
  const char* help() const { return help_; }

  // Called on every command, before the command line is parsed.
  virtual void Declare(Flags& flags) = 0;
  // Called on the chosen command. Prints its results, and returns an exit code or why it failed.
  virtual absl::StatusOr<ExitCode> Run() = 0;

 private:
  const char* const name_;
  const char* const help_;
};

}  // namespace tercet::cli

#endif  // TERCET_CLIENT_CLI_COMMAND_H_
