#include "client/lib/port/storage/case_file.h"

#include "base/file.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/lib/files/text_file.h"

namespace tercet::port {

absl::StatusOr<CasesByFunction> ReadCaseFile(const std::string& path, std::string_view what) {
  CasesByFunction cases;
  ASSIGN_OR_RETURN(const std::string text, files::ReadText(path));
  ASSIGN_OR_RETURN(const std::vector<files::Line> lines, files::SplitJsonLines(path, text));
  for (const files::Line& line : lines) {
    const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(line.text);
    if (!document.ok() || document->root()["args"].type() != JsonType::kArray)
      return Invalid(path, ":", line.number, ": ", what,
                     R"( must be {"function": NAME, "args": [...]}; mend or delete the line)");
    cases[document->root()["function"].String()].emplace_back(document->root()["args"].text());
  }
  return cases;
}

std::vector<std::string> CaseLines(const CasesByFunction& cases) {
  std::vector<std::string> lines;
  for (const auto& [function, all] : cases) {
    for (const std::string& args : all)
      lines.push_back(JsonObject().Add("function", function).AddRaw("args", args).Finish());
  }
  return lines;
}

absl::Status WriteCaseFile(const std::string& path, const CasesByFunction& cases) {
  std::string text;
  for (const std::string& line : CaseLines(cases)) text.append(line).push_back('\n');
  return WriteFile(path, text);
}

}  // namespace tercet::port
