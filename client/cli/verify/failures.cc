#include "client/cli/verify/failures.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/file.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/lib/files/text_file.h"

namespace tercet::cli {
namespace {

constexpr size_t kMaxForFunction = 50;

}  // namespace

absl::StatusOr<Failures> Failures::Read(const std::string& path) {
  Failures failures;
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

absl::Status Failures::Save(const FunctionReport& report) {
  if (report.findings.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(*this, Read(path_));  // Another run may have added some.
  std::vector<std::string>& known = by_function_[report.name];
  for (const Finding& finding : report.findings) {
    if (std::ranges::count(known, finding.trial.args) == 0)
      known.insert(known.begin(), finding.trial.args);
  }
  known.resize(std::min(known.size(), kMaxForFunction));
  std::string text;
  for (const auto& [function, all] : by_function_) {
    for (const std::string& args : all)
      text += JsonObject().Add("function", function).AddRaw("args", args).Finish() + "\n";
  }
  return WriteFile(path_, text);
}

}  // namespace tercet::cli
