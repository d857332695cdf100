// tercet verify

#include <filesystem>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "client/cli/verify/commands.h"
#include "client/cli/verify/failures.h"
#include "client/cli/verify/inquiry.h"
#include "client/cli/verify/report.h"
#include "client/cli/verify/scaffold.h"
#include "client/cli/verify/summary.h"

namespace tercet::cli {
namespace {

std::string FailuresPath(const VerifyJob& command) {
  if (!command.failures.empty()) return command.failures;
  const std::filesystem::path reference = command.reference.path;
  return reference.parent_path() / ".tercet" /
         reference.filename().replace_extension(".failures.jsonl");
}

// A scaffold has only the functions that were named, so the command that follows it names them too.
std::string VerifyLine(const VerifyJob& command) {
  const std::vector<std::string>& functions = command.reference.functions;
  return Cat(
      command.port.rerun,
      functions.empty() ? "" : Cat(" --function ", ShellWord(absl::StrJoin(functions, ","))));
}

std::string ReplayLine(const VerifyJob& command, const std::string& function,
                       const std::string& args) {
  // Linux takes 128 KiB in one argument. The seed leads to the same case.
  const std::string shown = Shown(args);
  return Cat(command.port.rerun, " --function ", ShellWord(function),
             shown.size() < 100'000
                 ? Cat(" --args ", ShellWord(shown))
                 : Cat(" --seed ", command.reference.seed, " --cases ", command.reference.cases));
}

}  // namespace

absl::StatusOr<ExitCode> Run(const VerifyJob& command, Client& client, bool json) {
  if (command.scaffold.empty() && command.port.command.empty())
    return Invalid("give the port's command with --port, or start one with --scaffold rust");
  if (command.args && command.reference.functions.size() != 1)
    return Invalid("--args needs just one --function");
  ASSIGN_OR_RETURN(Reference reference, Reference::Open(command.reference, client));
  if (!command.scaffold.empty())
    return WriteRustScaffold(reference, command.output, VerifyLine(command), json);
  const bool remembers = !command.no_failures && !command.args;
  ASSIGN_OR_RETURN(Failures failures,
                   remembers ? Failures::Read(FailuresPath(command)) : Failures());
  RETURN_IF_ERROR(reference.Start(command.limits));
  Port port(command.port.command, command.limits, client);
  Summary summary(command.port, port, json);
  for (const v1::ReferenceFunction& function : reference.functions) {
    if (!function.skip_reason().empty()) {
      summary.Add({.name = function.name(), .reason = function.skip_reason()});
      continue;
    }
    Inquiry inquiry(reference, function, port, client, command.port.rule);
    ASSIGN_OR_RETURN(FunctionReport report,
                     command.args ? std::move(inquiry).Check(*command.args)
                                  : std::move(inquiry).Explore(failures.Of(function.name())));
    for (Finding& finding : report.findings)
      finding.replay = ReplayLine(command, function.name(), finding.trial.args);
    // A folder that cannot be written must not cost the verdict.
    if (const absl::Status saved =
            remembers && port.side().has_answered() ? failures.Save(report) : absl::OkStatus();
        !saved.ok())
      PrintError(Cat("the failures were not saved: ", saved.message()));
    summary.Add(std::move(report));
  }
  return summary.Finish(command.reference.path);
}

}  // namespace tercet::cli
