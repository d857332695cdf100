// tercet replay

#include "client/lib/port/replay.h"

#include <memory>
#include <utility>

#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/commands/port_flags.h"
#include "client/cli/output/run_printer.h"
#include "client/cli/project_defaults.h"
#include "client/cli/workspace.h"

namespace tercet::cli {
namespace {

class ReplayCommand final : public ClientCommand {
 public:
  ReplayCommand() : ClientCommand("replay", "Check a port against a recording, with no Python") {}

 private:
  void AddFlags(Flags& flags) override {
    flags.Add("recording", chosen_.recording, "What tercet record wrote").Required();
    AddFunctionFlag(flags, chosen_.functions);
    flags.Add("--id", chosen_.id, "Run only the case with this id");
    AddPortFlags(flags, options_.port);
    AddLimitFlags(flags, options_.limits);
    verdicts_.AddTo(flags);
  }

  absl::StatusOr<ExitCode> Call(Client& client) override {
    ASSIGN_OR_RETURN(std::vector<port::RecordedFunction> functions, port::ReadChosenCases(chosen_));
    const std::string module = functions[0].module;
    ASSIGN_OR_RETURN(const port::Project project, port::FindProject(Workspace()));
    const VerifyJob job = ReplayJob(project, {options_, verdicts_.strict, given_flags()}, module);
    if (job.options.port.command.empty())
      return Invalid("--port is required, or `port` under [tool.tercet] in pyproject.toml",
                     job.options.port.module.empty()
                         ? ""
                         : "; a recording lacks the types that `port-module` needs");
    const ReplayLine replay = [&](const port::FunctionReport&, const port::CaseResult& result) {
      return Cat(RerunLine(name(), given_flags()), " --id ", result.id);
    };
    RunPrinter printer(json(), replay, module);
    ASSIGN_OR_RETURN(const port::RunReport run, port::Replay(std::move(functions), job.options.port,
                                                             job.options.limits, client, printer));
    const Suite suite = {chosen_.recording, module, run.functions, replay};
    RETURN_IF_ERROR(verdicts_.Write({&suite, 1}));
    // One case is not held to the project's gate for a whole run.
    return printer.Finish(run, chosen_.id ? verdicts_.strict : job.strict);
  }

  port::ChosenCases chosen_;
  port::VerifyOptions options_;  // Only its port and its limits.
  VerdictFlags verdicts_;
};

}  // namespace

std::unique_ptr<Command> NewReplayCommand() { return std::make_unique<ReplayCommand>(); }

}  // namespace tercet::cli
