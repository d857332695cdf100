// tercet duplicates

#include "client/cli/duplicates.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "client/cli/collection_commands.h"
#include "client/cli/items.h"
#include "client/cli/output.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

void PrintGroup(std::span<const v1::Duplicate* const> group, bool json) {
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

}  // namespace

absl::StatusOr<ExitCode> Run(const DuplicatesCommand& command, Client& client, bool json) {
  v1::FindDuplicatesRequest request = command.request;
  request.set_collection(command.scope.collection);
  ASSIGN_OR_RETURN(*request.mutable_filter(), command.scope.Filter());
  ASSIGN_OR_RETURN(const v1::FindDuplicatesResponse found, client.FindDuplicates(request));
  // Or a mistyped path would pass for clean code.
  if (found.line_count() == 0 && found.compared_count() == 0) {
    return Invalid(request.filter().empty()
                       ? "there is no text to compare; for bare vectors, use --by vectors"
                       : "no item with text matches --path and --filter");
  }
  const auto groups = GroupsOf(found);
  for (const auto& group : groups) PrintGroup(group, json);
  const double percent = 100.0 * static_cast<double>(found.repeated_line_count()) /
                         static_cast<double>(std::max<int64_t>(1, found.line_count()));
  const bool over = command.fail_over &&
                    (percent > *command.fail_over || (*command.fail_over == 0 && !groups.empty()));
  if (json) {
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
              over ? Cat(", over the limit of ", *command.fail_over, "%.") : "."));
  }
  return over ? kFindings : kAllWell;
}

}  // namespace tercet::cli
