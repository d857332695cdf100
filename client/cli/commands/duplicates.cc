// tercet duplicates

#include <algorithm>
#include <memory>
#include <optional>
#include <span>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/items.h"
#include "client/cli/output/print.h"
#include "client/lib/collections/item_groups.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

void PrintDuplicateGroup(std::span<const v1::Duplicate* const> group, bool json) {
  if (json) {
    std::vector<std::string> members;
    for (const v1::Duplicate* member : group) {
      members.push_back(ItemLabel(member->item())
                            .ToJson()
                            .Add("nearest", member->nearest_id())
                            .AddRaw("similarity", absl::StrFormat("%.6g", member->similarity()))
                            .Finish());
    }
    return PrintRaw(
        JsonObject().Add("group", group[0]->group()).AddArray("members", members).Finish());
  }
  size_t lines = 0;
  for (const v1::Duplicate* member : group)
    lines = std::max(lines, DedentedLines(member->item().text()).size());
  Print(Cat(group.size(), " copies of up to ", Count(static_cast<int64_t>(lines), "line"), ":"));
  for (const v1::Duplicate* member : group) {
    const ItemLabel label(member->item());
    Print(absl::StrFormat("  %.2f  %s%s%s", member->similarity(), label.Place(),
                          label.name.empty() ? "" : "  ", label.name));
  }
}

class DuplicatesCommand final : public ClientCommand {
 public:
  DuplicatesCommand() : ClientCommand("duplicates", "Group near-copies, renamed ones too") {}

 private:
  void AddFlags(Flags& flags) override {
    AddStoreFlag(flags);
    AddCollectionFlag(flags, *request_.mutable_collection());
    AddEnumFlag<v1::Likeness>(
        flags, "--by", "LIKENESS_", {"tokens", "vectors"},
        [&](v1::Likeness by) { request_.set_likeness(by); }, "What to compare");
    flags.AddSetter<double>(
        "--threshold", [&](double least) { request_.set_threshold(least); },
        "How alike, from 0.3 to 1; by default 0.8 for tokens, and 0.95 for vectors");
    flags
        .AddSetter<int>(
            "--min-tokens", [&](int least) { request_.set_min_tokens(least); },
            "Pass over code with fewer tokens")
        .ShowDefault("30");
    const auto set_limit = [&](double percent) {
      fail_over_ = percent;
      return percent >= 0 && percent <= 100 ? absl::OkStatus()
                                            : Invalid("it must be from 0 to 100");
    };
    flags.AddCheckedSetter<double>("--fail-over", set_limit,
                                   "Exit with 1 if more than this percentage of lines are repeats");
    AddFilterFlags(flags, filter_);
    AddRequireGpuFlag(flags, request_);
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;

  v1::FindDuplicatesRequest request_;
  collections::ItemFilter filter_;
  std::optional<double> fail_over_;  // A percentage of lines.
};

absl::StatusOr<ExitCode> DuplicatesCommand::Call(Client& client) {
  ASSIGN_OR_RETURN(*request_.mutable_filter(), filter_.ToJson());
  ASSIGN_OR_RETURN(const v1::FindDuplicatesResponse found, client.FindDuplicates(request_));
  // Comparing nothing is an error, so that a mistyped path does not pass for clean code.
  if (found.line_count() == 0 && found.compared_count() == 0) {
    return Invalid(filter_.empty()
                       ? "there is no text to compare; for bare vectors, use --by vectors"
                       : "no item with text matches --path and --filter");
  }
  const auto groups = collections::DuplicateGroups(found);
  for (const auto& group : groups) PrintDuplicateGroup(group, json());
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
              Count(std::ssize(groups), "group"), " of near-copies. ",
              absl::StrFormat("Repeated: %d of %d lines (%.1f%%)", found.repeated_line_count(),
                              found.line_count(), percent),
              over ? Cat(", over the limit of ", *fail_over_, "%.") : "."));
  }
  return over ? kFindings : kAllWell;
}

}  // namespace

std::unique_ptr<Command> NewDuplicatesCommand() { return std::make_unique<DuplicatesCommand>(); }

}  // namespace tercet::cli
