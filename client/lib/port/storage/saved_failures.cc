#include "client/lib/port/storage/saved_failures.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/file.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/lib/files/text_file.h"

namespace tercet::port {
namespace {

constexpr size_t kMaxSavedForFunction = 50;

}  // namespace

std::string SavedFailures::DefaultPath(const std::string& reference) {
  const std::filesystem::path path = reference;
  return path.parent_path() / ".tercet" / path.filename().replace_extension(".failures.jsonl");
}

absl::StatusOr<SavedFailures> SavedFailures::Read(const std::string& path) {
  SavedFailures failures;
  failures.path_ = path;
  if (std::error_code error; !std::filesystem::exists(path, error)) return failures;
  ASSIGN_OR_RETURN(const std::string text, files::ReadText(path));
  for (const files::Line& line : files::SplitLines(text)) {
    const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(line.text);
    if (!document.ok() || document->root()["args"].type() != JsonType::kArray)
      return Invalid(
          path, ":", line.number,
          R"(: a saved failure must be {"function": NAME, "args": [...]}; mend or delete the line)");
    failures.by_function_[document->root()["function"].String()].emplace_back(
        document->root()["args"].text());
  }
  return failures;
}

absl::Status SavedFailures::Save(const FunctionReport& report) {
  if (report.findings.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(*this, Read(path_));  // Another run may have added some.
  std::vector<std::string>& known = by_function_[report.name];
  for (const Finding& finding : report.findings) {
    if (std::ranges::count(known, finding.result.args) == 0)
      known.insert(known.begin(), finding.result.args);
  }
  known.resize(std::min(known.size(), kMaxSavedForFunction));
  std::string text;
  for (const auto& [function, all] : by_function_) {
    for (const std::string& args : all)
      text += JsonObject().Add("function", function).AddRaw("args", args).Finish() + "\n";
  }
  return WriteFile(path_, text);
}

}  // namespace tercet::port
