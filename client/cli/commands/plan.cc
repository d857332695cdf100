// tercet plan

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/path_text.h"
#include "base/status.h"
#include "client/cli/analyze_files.h"
#include "client/cli/collection_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/plan_diagrams.h"
#include "client/cli/output/plan_json.h"
#include "client/cli/output/plan_page.h"
#include "client/cli/output/plan_text.h"
#include "client/cli/project_defaults.h"
#include "client/cli/workspace.h"
#include "client/lib/files/source_file.h"
#include "client/lib/sources/counterparts.h"
#include "client/lib/sources/verify_outcomes.h"

namespace tercet::cli {
namespace {

class PlanCommand final : public CollectionCommand {
 public:
  PlanCommand()
      : CollectionCommand("plan",
                          "Show who calls whom, what to port first, and what is in the way") {}

 private:
  void AddFlags(Flags& flags) override {
    AddSourceFlags(flags, search_, options_, /*needs_paths=*/false);
    AddParseDeviceFlag(flags);
    flags
        .Add("--target", target_,
             "For wasm, files, sockets, threads and processes are blockers too")
        .OneOf({"rust", "wasm"})
        .ShowDefault("rust");
    flags.Add("--entry", entries_, "Keep only this function, class or module, and what it needs")
        .Repeatable();
    flags.Add("--callers", callers_, "Show only what calls this");
    flags.Add("--callees", callees_, "Show only what this calls").Excludes("--callers");
    flags
        .Add("--progress", progress_,
             "A file from --results or --json of verify or replay, or - for standard input")
        .Repeatable();
    flags.Add("--rust", rust_, "A folder of Rust, in which to find each definition's counterpart");
    AddStoreFlag(flags);
    flags.AddSwitch("--all", all_,
                    "List every step, concern and unresolved call, and not just the first");
    flags.Add("--html", html_, "Also write the plan as one offline page").OutputFile();
    flags.Add("--dot", dot_, "Also write the call graph for Graphviz").OutputFile();
    flags.Add("--mermaid", mermaid_, "Also write the call graph for Mermaid").OutputFile();
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;
  absl::StatusOr<sources::Counterparts> FindRust(Client& client,
                                                 const v1::AnalyzePackageResponse& package);

  files::FileSearch search_;
  v1::ParseOptions options_;
  std::string target_;
  std::vector<std::string> entries_;
  std::string callers_;
  std::string callees_;
  std::vector<std::string> progress_;
  std::string rust_;
  bool all_ = false;
  std::string html_;
  std::string dot_;
  std::string mermaid_;
};

absl::StatusOr<sources::Counterparts> PlanCommand::FindRust(
    Client& client, const v1::AnalyzePackageResponse& package) {
  if (rust_.empty()) return sources::Counterparts();
  std::error_code error;
  if (!std::filesystem::is_directory(rust_, error))
    return Invalid("--rust: ", rust_, " is not a folder");
  RETURN_IF_ERROR(
      Annotate(RefreshFolder(client, files::SourcePath(rust_), /*needs_vectors=*/true), "--rust"));
  return sources::FindCounterparts(client, package, collection());
}

absl::StatusOr<ExitCode> PlanCommand::Call(Client& client) {
  ASSIGN_OR_RETURN(const port::Project project, port::FindProject(Workspace()));
  if (search_.paths.empty()) {
    ASSIGN_OR_RETURN(search_.paths, PlanSources(project));
  }
  if (target_.empty()) target_ = project.target;
  v1::AnalyzePackageRequest request;
  v1::PlanOptions& wanted = *request.mutable_plan();
  wanted.set_target(target_ == "wasm" ? v1::PORT_TARGET_WASM : v1::PORT_TARGET_RUST);
  for (const std::string& entry : entries_) wanted.add_entries(EscapePath(entry));
  wanted.set_focus(EscapePath(callers_ + callees_));
  for (const std::string& path : progress_)
    RETURN_IF_ERROR(sources::ReadVerifyOutcomes(path, wanted));
  ASSIGN_OR_RETURN(sources::AnalyzedPackage package, Analyze(client, search_, options_, request));
  v1::AnalyzePackageResponse& response = package.response;
  if (!response.has_plan()) return absl::UnimplementedError("the server is too old to make a plan");

  ParseTally tally;
  TallyInputs(package.inputs, response.files(), tally, [&](const ParsedInput& file, int /*index*/) {
    if (!file.result.syntax_errors().empty())
      response.mutable_plan()->add_notes(
          EscapePath(Cat(ErrorLines(file)[0], "; the plan has only the parts that parse")));
  });
  if (response.modules().empty()) return kFailed;
  for (const std::string& note : response.plan().notes()) PrintError(UnescapePath(note));
  if (!html_.empty()) RETURN_IF_ERROR(WriteFile(html_, PlanPage(response)));
  if (!dot_.empty()) RETURN_IF_ERROR(WriteFile(dot_, PlanToDot(response)));
  if (!mermaid_.empty()) RETURN_IF_ERROR(WriteFile(mermaid_, PlanToMermaid(response)));

  ASSIGN_OR_RETURN(const sources::Counterparts counterparts, FindRust(client, response));
  const v1::Plan& plan = response.plan();
  if (!callers_.empty() || !callees_.empty()) {
    const v1::PlannedDefinition& focus = plan.definitions(plan.focus());
    if (!json()) PrintNeighbours(response, !callers_.empty());
    for (const int index : callers_.empty() ? focus.calls() : focus.callers()) {
      if (json()) PrintRaw(PlannedToJson(response, index, counterparts));
    }
  } else if (json()) {
    for (int index = 0; index < plan.definitions_size(); ++index)
      PrintRaw(PlannedToJson(response, index, counterparts));
  } else {
    PrintPlan(response, counterparts, all_, tally.places.Text());
  }
  if (!rust_.empty() && !json()) {
    const auto count = std::ranges::count_if(
        plan.definitions(), [](const auto& one) { return one.kind() != v1::PLANNED_KIND_MODULE; });
    Print(Cat(counterparts.size(), " of ", Count(count, "definition"),
              " have a likely counterpart in ", rust_, "."));
  }
  return tally.code();
}

}  // namespace

std::unique_ptr<Command> NewPlanCommand() { return std::make_unique<PlanCommand>(); }

}  // namespace tercet::cli
