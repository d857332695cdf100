#include "client/lib/files/ignore_rules.h"

#include <fnmatch.h>

#include "absl/strings/str_split.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "client/lib/files/text_file.h"

namespace tercet::files {
namespace {

bool Matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

// `**` matches any number of names. On a mismatch, only the latest `**` needs to be retried.
bool Matches(const std::vector<std::string>& parts, const std::vector<std::string>& names) {
  size_t part = 0;
  std::optional<std::pair<size_t, size_t>> retry;
  for (size_t name = 0; name < names.size();) {
    if (part < parts.size() && parts[part] == "**") {
      retry = {++part, name};
    } else if (part < parts.size() && Matches(parts[part], names[name])) {
      ++part;
      ++name;
    } else if (retry) {
      part = retry->first;
      name = ++retry->second;
    } else {
      return false;
    }
  }
  return part == parts.size();
}

}  // namespace

void IgnoreRules::Add(std::string_view pattern) {
  Rule rule = {.negated = pattern.starts_with('!'), .only_folders = pattern.ends_with('/')};
  if (rule.negated) pattern.remove_prefix(1);
  if (rule.only_folders) pattern.remove_suffix(1);
  rule.anchored = pattern.find('/') != std::string_view::npos;
  rule.parts = absl::StrSplit(ToAbsl(pattern), '/', absl::SkipEmpty());
  if (!rule.parts.empty()) rules_.push_back(std::move(rule));
}

void IgnoreRules::AddFile(const std::string& path) {
  // Patterns match bytes, so a file that is not UTF-8 counts as it is.
  const std::string bytes = ReadFile(path).value_or("");
  const std::string text = DecodeText(bytes, path).value_or(bytes);
  for (Line line : SplitLines(text)) {
    while (line.text.ends_with('\r') || (line.text.ends_with(' ') && !line.text.ends_with("\\ ")))
      line.text.remove_suffix(1);
    if (!line.text.starts_with('#')) Add(line.text);
  }
}

std::optional<bool> IgnoreRules::Ignores(std::string_view path, bool is_folder) const {
  const std::string name(path.substr(path.rfind('/') + 1));
  std::vector<std::string> names;
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if ((rule->only_folders && !is_folder) || (rule->anchored && !path.starts_with(folder_)))
      continue;
    if (rule->anchored && names.empty())
      names = absl::StrSplit(ToAbsl(path.substr(folder_.size())), '/');
    if (rule->anchored ? Matches(rule->parts, names) : Matches(rule->parts[0], name))
      return !rule->negated;
  }
  return std::nullopt;
}

}  // namespace tercet::files
