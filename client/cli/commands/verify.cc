// tercet verify

#include "client/lib/port/verify.h"

#include <algorithm>
#include <filesystem>
#include <memory>

#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/commands/port_flags.h"
#include "client/cli/output/coverage_page.h"
#include "client/cli/output/print.h"
#include "client/cli/output/run_printer.h"
#include "client/cli/project_defaults.h"
#include "client/cli/workspace.h"
#include "client/lib/port/scaffold/rust_scaffold.h"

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
    AddReferenceFlags(flags, options_.reference);
    AddPortFlags(flags, options_.port);
    flags
        .Add("--port-module", options_.port.module,
             "The port as a Python module, such as a PyO3 extension")
        .Excludes("--port");
    flags.Add("--port-python", options_.port.python,
              "The interpreter that imports it; by default, --python");
    AddLimitFlags(flags, options_.limits);
    flags
        .Add("--min-coverage", options_.min_coverage,
             "Fail if a function reaches a smaller percentage of its branches")
        .Between(0, 100);
    verdicts_.AddTo(flags);
    flags.Add("--emit-tests", tests_, "Also write the findings to this file, as pytest cases")
        .OutputFile();
    flags
        .Add("--coverage-page", page_,
             "Also write the reference's source as HTML, marked with what was reached")
        .OutputFile();
    flags.Add("--args", options_.args, "Run only this case, a JSON array").Needs("--function");
    flags.Add("--failures", options_.failures,
              "Where failures are saved; by default in .tercet, beside the reference");
    flags.AddSwitch("--no-failures", options_.no_failures, "Neither try nor save failures")
        .Excludes("--failures");
    flags.Add("--scaffold", scaffold_, "Write a port's adapter and its stubs instead")
        .OneOf({"rust"})
        .Excludes("--port-module")
        .Excludes("--port");
    flags.Add("-o,--output", output_, "The scaffold's folder").ShowDefault().Needs("--scaffold");
  }

  absl::StatusOr<ExitCode> Call(Client& client) override {
    ASSIGN_OR_RETURN(const port::Project project, port::FindProject(Workspace()));
    ASSIGN_OR_RETURN(const std::vector<VerifyJob> jobs,
                     VerifyJobs(project, {options_, verdicts_.strict, given_flags()}));
    for (const VerifyJob& job : jobs) RETURN_IF_ERROR(Check(job, jobs.size()));
    if (!scaffold_.empty()) return WriteScaffold(jobs[0], client);
    if (jobs.size() == 1) return RunJob(jobs[0], client);
    // One reference that cannot be run must not hide the findings of the others.
    ExitCode worst = kAllWell;
    for (const VerifyJob& job : jobs) {
      const std::string& reference = job.options.reference.path;
      if (!json()) Print(Cat("== ", reference));
      const absl::StatusOr<ExitCode> code = RunJob(job, client);
      if (absl::IsUnavailable(code.status()) || absl::IsUnauthenticated(code.status())) return code;
      if (!code.ok()) PrintError(Cat(reference, ": ", code.status().message()));
      worst = std::max(worst, code.value_or(kFailed));
    }
    return worst;
  }

  absl::Status Check(const VerifyJob& job, size_t job_count) const {
    for (const char* flag : {"function", "scaffold", "coverage-page", "failures", "corpus",
                             "config", "examples", "port-module"}) {
      if (job_count > 1 && std::ranges::count(job.given, flag, &GivenFlag::name) > 0)
        return Invalid("--", flag, " is for one reference, and the project has ", job_count,
                       "; name one, such as ", job.options.reference.path);
    }
    const port::PortOptions& port = job.options.port;
    if (!port.python.empty() && port.module.empty())
      return Invalid("--port-python requires --port-module");
    if (scaffold_.empty() && port.command.empty() && port.module.empty())
      return Invalid(
          job.options.reference.path,
          " has no port; "
          "give the port's command with --port, or its module with --port-module, or start one "
          "with --scaffold rust");
    if (options_.args && options_.reference.functions.size() != 1)
      return Invalid("--args needs just one --function");
    return absl::OkStatus();
  }

  // Runs the job, and rewrites the output files to hold all the jobs so far.
  absl::StatusOr<ExitCode> RunJob(const VerifyJob& job, Client& client) {
    const std::string module = job.options.reference.module_name();
    const ReplayLine replay = std::bind_front(&VerifyCommand::ReplayLineFor, this, job);
    RunPrinter printer(json(), replay, module);
    ASSIGN_OR_RETURN(const port::RunReport run,
                     port::Verify(job.options, client, printer, PrintError));
    suites_.push_back({job.options.reference.path, module, run.functions, replay});
    if (!tests_.empty()) RETURN_IF_ERROR(WriteFile(tests_, ToPytest(suites_)));
    if (!page_.empty()) {
      ASSIGN_OR_RETURN(const std::string page, CoveragePage(run));
      RETURN_IF_ERROR(WriteFile(page_, page));
    }
    RETURN_IF_ERROR(verdicts_.Write(suites_));
    return printer.Finish(run, job.strict);
  }

  std::string ReplayLineFor(const VerifyJob& job, const port::FunctionReport& report,
                            const port::CaseResult& result) const {
    // Linux allows 128 KiB in one argument. For longer ones, the seed leads to the same case.
    const std::string args = Shown(result.args);
    const port::ReferenceOptions& reference = job.options.reference;
    return Cat(RerunLine(name(), job.given), " --function ", ShellWord(report.name),
               args.size() < 100'000
                   ? Cat(" --args ", ShellWord(args))
                   : Cat(" --seed ", reference.seed, " --cases ", reference.cases));
  }

  absl::StatusOr<ExitCode> WriteScaffold(const VerifyJob& job, Client& client) const {
    ASSIGN_OR_RETURN(const port::RustScaffold scaffold,
                     port::WriteRustScaffold(job.options.reference, output_, job.options.limits,
                                             client, PrintError));
    for (const auto& [path, written] : scaffold.files) {
      if (json()) {
        PrintRaw(JsonObject().Add("path", path).Add("written", written).Finish());
      } else {
        Print(Cat(written ? "wrote " : "kept  ", path));
      }
    }
    for (const std::string& signature : scaffold.missing_stubs)
      PrintError(Cat(scaffold.stubs, " still needs: ", signature));
    if (json()) return kAllWell;

    // The scaffold has only the functions that were named, so the next command names them too.
    std::string next = RerunLine(name(), job.given);
    if (const std::vector<std::string>& functions = options_.reference.functions;
        !functions.empty())
      next += Cat(" --function ", ShellWord(absl::StrJoin(functions, ",")));
    const std::filesystem::path root = output_;
    Print(Cat("Fill in ", (root / scaffold.stubs).string(), ", and then:"));
    Print(
        Cat("  cargo build --release --manifest-path ", ShellWord((root / "Cargo.toml").string())));
    // The port's command goes through two shells: the user's, and the one that runs the port.
    Print(
        Cat("  ", next, " --port ", ShellWord(ShellWord((root / "target/release/port").string()))));
    return kAllWell;
  }

  port::VerifyOptions options_;
  VerdictFlags verdicts_;
  std::string tests_;
  std::string page_;
  std::string scaffold_;  // Its language.
  std::string output_ = "port";

  // Of the jobs that have run.
  std::vector<Suite> suites_;
};

}  // namespace

std::unique_ptr<Command> NewVerifyCommand() { return std::make_unique<VerifyCommand>(); }

}  // namespace tercet::cli
