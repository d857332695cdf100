// tercet verify

#include <memory>

#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/commands/port_flags.h"
#include "client/cli/verify/commands.h"

namespace tercet::cli {
namespace {

class VerifyCommand final : public ClientCommand {
 public:
  VerifyCommand()
      : ClientCommand("verify",
                      "Find the smallest inputs on which a port and its Python original disagree") {
  }

 private:
  void AddFlags(Flags& flags) override {
    AddReferenceFlags(flags, job_.reference);
    AddPortFlags(flags, job_.port);
    AddLimitFlags(flags, job_.limits);
    flags.Add("--args", job_.args, "Run only this case, a JSON array").Needs("--function");
    flags.Add("--failures", job_.failures,
              "Where failures are saved; by default in .tercet, beside the reference");
    flags.AddSwitch("--no-failures", job_.no_failures, "Neither try nor save failures")
        .Excludes("--failures");
    flags.Add("--scaffold", job_.scaffold, "Write a port's adapter and its stubs instead")
        .OneOf({"rust"})
        .Excludes("--port");
    flags.Add("-o,--output", job_.output, "The scaffold's folder")
        .ShowDefault()
        .Needs("--scaffold");
  }

  absl::StatusOr<ExitCode> Call(Client& client) override {
    job_.port.rerun = RerunLine(name(), given_flags());
    return cli::Run(job_, client, json());
  }

  VerifyJob job_;
};

}  // namespace

std::unique_ptr<Command> NewVerifyCommand() { return std::make_unique<VerifyCommand>(); }

}  // namespace tercet::cli
