#include "client/cli/output/duplicates_report.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/path_text.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/output/items.h"
#include "client/cli/output/print.h"

namespace tercet::cli {
namespace {

// A block has its own lines, and not its item's.
ItemLabel LabelOf(const v1::Duplicate& member, bool blocks) {
  ItemLabel label(member.item());
  if (blocks) {
    label.line = std::max<int64_t>(label.line, 1) + member.line_offset();
    label.end_line = label.line + std::ranges::count(member.item().text(), '\n');
  }
  return label;
}

std::string UriOf(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool plain =
        absl::ascii_isalnum(c) || std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : absl::StrFormat("%%%02X", static_cast<unsigned char>(c));
  }
  return uri;
}

// A path is from the top of its repository, as code-scanning tools want it, or else from here.
JsonObject SarifLocation(const ItemLabel& label) {
  JsonObject location;
  if (!label.path.empty()) {
    const std::string path =
        label.in_repository ? PathFromJsonString(label.relative_path) : label.path;
    JsonObject physical;
    physical.AddRaw("artifactLocation", JsonObject().Add("uri", UriOf(path)).Finish());
    // A notebook's lines count within a cell, and so are not the file's.
    if (label.line > 0 && label.cell == 0) {
      physical.AddRaw("region", JsonObject()
                                    .Add("startLine", label.line)
                                    .Add("endLine", std::max(label.line, label.end_line))
                                    .Finish());
    }
    location.AddRaw("physicalLocation", physical.Finish());
  }
  const std::string name = RepairUtf8(label.name.empty() ? label.id : label.name);
  location.AddArray("logicalLocations",
                    std::vector{JsonObject().Add("fullyQualifiedName", name).Finish()});
  return location;
}

std::string SarifText(std::string_view text) { return JsonObject().Add("text", text).Finish(); }

}  // namespace

void PrintDuplicateGroup(const DuplicateGroup& group, bool blocks, bool json) {
  if (json) {
    std::vector<std::string> members;
    for (const v1::Duplicate* member : group) {
      members.push_back(LabelOf(*member, blocks)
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
    const ItemLabel label = LabelOf(*member, blocks);
    Print(absl::StrFormat("  %.2f  %s%s%s", member->similarity(), label.Place(),
                          label.name.empty() ? "" : "  ", label.name));
  }
}

std::string DuplicatesToSarif(const std::vector<DuplicateGroup>& groups, bool blocks) {
  const char* const rule = blocks ? "copied-block" : "near-copy";
  std::vector<std::string> results;
  for (const DuplicateGroup& group : groups) {
    const ItemLabel first = LabelOf(*group[0], blocks);
    // SARIF's messages give brackets and braces a meaning.
    const std::string place =
        absl::StrReplaceAll(RepairUtf8(first.Place()),
                            {{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}});
    for (size_t i = 1; i < group.size(); ++i) {
      JsonObject result;
      result.Add("ruleId", rule).Add("level", "warning");
      result.AddRaw("message", SarifText(Cat("This is one of ", group.size(),
                                             " copies. The first is at [", place, "](1).")));
      result.AddArray("locations", std::vector{SarifLocation(LabelOf(*group[i], blocks)).Finish()});
      result.AddArray("relatedLocations", std::vector{SarifLocation(first).Add("id", 1).Finish()});
      results.push_back(result.Finish());
    }
  }
  const char* const meaning = blocks ? "A run of lines is copied from another function."
                                     : "A definition is a near-copy of another.";
  JsonObject driver;
  driver.Add("name", "Tercet").Add("version", TERCET_VERSION);
  driver.AddArray(
      "rules",
      std::vector{
          JsonObject().Add("id", rule).AddRaw("shortDescription", SarifText(meaning)).Finish()});
  JsonObject run;
  run.AddRaw("tool", JsonObject().AddRaw("driver", driver.Finish()).Finish())
      .AddArray("results", results);
  return JsonObject()
             .Add("$schema", "https://json.schemastore.org/sarif-2.1.0.json")
             .Add("version", "2.1.0")
             .AddArray("runs", std::vector{run.Finish()})
             .Finish() +
         "\n";
}

}  // namespace tercet::cli
