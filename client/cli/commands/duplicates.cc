// tercet duplicates

#include <algorithm>
#include <memory>
#include <optional>

#include "absl/strings/str_format.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/collection_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/duplicates_report.h"
#include "client/cli/output/print.h"
#include "client/lib/collections/item_groups.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

class DuplicatesCommand final : public CollectionCommand {
 public:
  DuplicatesCommand() : CollectionCommand("duplicates", "Group near-copies, renamed ones too") {}

 private:
  void AddFlags(Flags& flags) override {
    AddCollectionFlags(flags);
    AddModelFlag(flags);
    AddEnumFlag<v1::Likeness>(
        flags, "--by", "LIKENESS_", {"tokens", "vectors"},
        [&](v1::Likeness by) { request_.set_likeness(by); }, "What to compare");
    flags
        .AddSwitch(
            "--blocks", [&] { request_.set_likeness(v1::LIKENESS_BLOCKS); },
            "Find runs of lines that are copied into other functions")
        .Excludes("--by");
    flags.Add("--sarif", sarif_, "Also write the findings to this file, as SARIF").OutputFile();
    flags.AddSetter<double>(
        "--threshold", [&](double least) { request_.set_threshold(least); },
        "How alike, from 0.3 to 1; by default 0.8 for tokens, and 0.95 for vectors");
    flags
        .AddSetter<int>(
            "--min-tokens", [&](int least) { request_.set_min_tokens(least); },
            "Pass over code with fewer tokens")
        .ShowDefault("30, or 40 with --blocks");
    flags
        .AddSetter<double>(
            "--fail-over", [&](double percent) { fail_over_ = percent; },
            "Exit with 1 if more than this percentage of lines are repeats")
        .Between(0, 100);
    AddFilterFlags(flags, filter_);
    AddRequireGpuFlag(flags, request_);
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;

  v1::FindDuplicatesRequest request_;
  collections::ItemFilter filter_;
  std::string sarif_;
  std::optional<double> fail_over_;  // A percentage of lines.
};

absl::StatusOr<ExitCode> DuplicatesCommand::Call(Client& client) {
  RETURN_IF_ERROR(
      RefreshUnlessNamed(client, /*needs_vectors=*/request_.likeness() == v1::LIKENESS_VECTORS));
  request_.set_collection(collection());
  RETURN_IF_ERROR(WarnOfUnmatchedPaths(client, collection(), filter_).status());
  ASSIGN_OR_RETURN(*request_.mutable_filter(), filter_.ToJson());
  ASSIGN_OR_RETURN(const v1::FindDuplicatesResponse found, client.FindDuplicates(request_));
  // Comparing nothing is an error, so that a mistyped path does not pass for clean code.
  if (found.line_count() == 0 && found.compared_count() == 0) {
    return Invalid(filter_.empty()
                       ? "there is no text to compare; for bare vectors, use --by vectors"
                       : "no item with text matches --path, --language and --filter");
  }
  const auto groups = collections::DuplicateGroups(found);
  const bool blocks = request_.likeness() == v1::LIKENESS_BLOCKS;
  if (!sarif_.empty()) RETURN_IF_ERROR(WriteFile(sarif_, DuplicatesToSarif(groups, blocks)));
  for (const auto& group : groups) PrintDuplicateGroup(group, blocks, json());
  const double percent = 100.0 * static_cast<double>(found.repeated_line_count()) /
                         static_cast<double>(std::max<int64_t>(1, found.line_count()));
  const bool over = fail_over_ && (percent > *fail_over_ || (*fail_over_ == 0 && !groups.empty()));
  if (json()) {
    JsonObject line;
    line.Add("groups", groups.size())
        .Add("compared", found.compared_count())
        .Add("lines", found.line_count());
    line.Add("repeated_lines", found.repeated_line_count()).Add("percent", percent);
    PrintRaw(line.AddRaw("execution", ToJson(found.execution())).Finish());
  } else {
    Places places;
    places.Add(found.execution());
    Print(Cat("Compared ", Count(found.compared_count(), "item"), places.Text(), ": ",
              Count(std::ssize(groups), "group"),
              blocks ? " of copied blocks. " : " of near-copies. ",
              absl::StrFormat("Repeated: %d of %d lines (%.1f%%)", found.repeated_line_count(),
                              found.line_count(), percent),
              over ? Cat(", over the limit of ", *fail_over_, "%.") : "."));
  }
  return over ? kFindings : kAllWell;
}

}  // namespace

std::unique_ptr<Command> NewDuplicatesCommand() { return std::make_unique<DuplicatesCommand>(); }

}  // namespace tercet::cli
