// tercet record

#include "client/lib/port/record.h"

#include <filesystem>
#include <memory>

#include "base/file.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/commands/port_flags.h"
#include "client/cli/output/print.h"
#include "client/cli/output/run_printer.h"
#include "client/cli/project_defaults.h"
#include "client/cli/workspace.h"

namespace tercet::cli {
namespace {

class RecordCommand final : public ClientCommand {
 public:
  RecordCommand() : ClientCommand("record", "Save a Python module's results on generated inputs") {}

 private:
  void AddFlags(Flags& flags) override {
    AddReferenceFlags(flags, options_.reference);
    flags.Add("-o,--output", output_, "The JSON Lines file; by default, standard output");
    AddLimitFlags(flags, options_.limits);
  }

  absl::StatusOr<ExitCode> Call(Client& client) override {
    ASSIGN_OR_RETURN(const port::Project project, port::FindProject(Workspace()));
    ASSIGN_OR_RETURN(const std::vector<VerifyJob> jobs,
                     VerifyJobs(project, {.options = options_, .given = given_flags()}));
    const port::ReferenceOptions& reference = jobs[0].options.reference;
    if (jobs.size() > 1)
      return Invalid("a recording is of one reference, and the project has ", jobs.size(),
                     "; name one, such as ", reference.path);
    if (std::error_code error; std::filesystem::equivalent(output_, reference.path, error))
      return Invalid("--output is the reference itself");
    RunPrinter progress(json(), /*replay=*/nullptr, reference.module_name());
    ASSIGN_OR_RETURN(const port::Recording recording,
                     port::Record(reference, jobs[0].options.limits, client, progress, PrintError));
    if (output_ == "-") {
      PrintRaw(std::string_view(recording.text).substr(0, recording.text.size() - 1));
      return kAllWell;
    }
    RETURN_IF_ERROR(WriteFile(output_, recording.text));
    if (json()) {
      PrintRaw(JsonObject().Add("path", output_).Add("cases", recording.cases).Finish());
    } else {
      Print(Cat("Recorded ", Count(recording.cases, "case"), " in ", output_, "."));
    }
    return kAllWell;
  }

  port::VerifyOptions options_;  // Only its reference and its limits.
  std::string output_ = "-";
};

}  // namespace

std::unique_ptr<Command> NewRecordCommand() { return std::make_unique<RecordCommand>(); }

}  // namespace tercet::cli
