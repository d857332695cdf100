// tercet replay

#include <memory>

#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/commands/port_flags.h"
#include "client/cli/verify/commands.h"

namespace tercet::cli {
namespace {

class ReplayCommand final : public ClientCommand {
 public:
  ReplayCommand() : ClientCommand("replay", "Check a port against a recording, with no Python") {}

 private:
  void AddFlags(Flags& flags) override {
    flags.Add("recording", job_.recording, "What tercet record wrote").Required();
    AddFunctionFlag(flags, job_.functions);
    flags.Add("--id", job_.id, "Run only the case with this id");
    AddPortFlags(flags, job_.port).Required();
    AddLimitFlags(flags, job_.limits);
  }

  absl::StatusOr<ExitCode> Call(Client& client) override {
    job_.port.rerun = RerunLine(name(), given_flags());
    return cli::Run(job_, client, json());
  }

  ReplayJob job_;
};

}  // namespace

std::unique_ptr<Command> NewReplayCommand() { return std::make_unique<ReplayCommand>(); }

}  // namespace tercet::cli
