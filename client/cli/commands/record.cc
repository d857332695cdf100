// tercet record

#include <memory>

#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/commands/port_flags.h"
#include "client/cli/verify/commands.h"

namespace tercet::cli {
namespace {

class RecordCommand final : public ClientCommand {
 public:
  RecordCommand() : ClientCommand("record", "Save a Python module's results on generated inputs") {}

 private:
  void AddFlags(Flags& flags) override {
    AddReferenceFlags(flags, job_.reference);
    flags.Add("-o,--output", job_.output, "The JSON Lines file; by default, standard output");
    AddLimitFlags(flags, job_.limits);
  }

  absl::StatusOr<ExitCode> Call(Client& client) override { return cli::Run(job_, client, json()); }

  RecordJob job_;
};

}  // namespace

std::unique_ptr<Command> NewRecordCommand() { return std::make_unique<RecordCommand>(); }

}  // namespace tercet::cli
