#include "client/lib/port/storage/recording.h"

#include <map>
#include <utility>

#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/lib/files/text_file.h"

namespace tercet::port {
namespace {

absl::StatusOr<CaseResult> ReadRecordedCase(const Json& line, int number) {
  const Json& result = line["result"];
  const Json& error = line["error"];
  if (line["function"].type() != JsonType::kString || line["args"].type() != JsonType::kArray ||
      (result.type() == JsonType::kMissing && !error.present()))
    return Invalid(R"(a recorded case needs "function", "args", and "result" or "error")");
  return CaseResult{.args = std::string(line["args"].text()),
                    .expected = error.present()
                                    ? Outcome{Outcome::kRaised, error.String(error.text())}
                                    : Outcome{Outcome::kReturned, std::string(result.text()),
                                              std::string(line["args_after"].text())},
                    .id = line["id"].Int().value_or(number)};
}

}  // namespace

std::string RecordingLine(const std::string& module, const v1::ReferenceFunction& function,
                          const CaseResult& result, bool first_of_function) {
  const Outcome& outcome = result.expected;
  JsonObject line;
  line.Add("id", result.id).Add("function", function.name()).AddRaw("args", result.args);
  if (outcome.kind == Outcome::kReturned) {
    line.AddRaw("result", outcome.text);
  } else {
    line.Add("error", outcome.text);
  }
  if (!outcome.args_after.empty()) line.AddRaw("args_after", outcome.args_after);
  if (first_of_function) {
    line.Add("module", module);
    line.AddArray("parameters", JsonStrings(function.types(function.arguments()).keys()));
    line.AddArray("uses", JsonStrings(function.uses()));
  }
  return line.Finish();
}

absl::StatusOr<std::vector<RecordedFunction>> ReadRecording(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, files::ReadText(path));
  std::vector<RecordedFunction> functions;
  std::map<std::string, size_t> indices;
  ASSIGN_OR_RETURN(const std::vector<files::Line> lines, files::SplitJsonLines(path, text));
  for (const files::Line& line : lines) {
    const std::string place = Cat(path, ":", line.number);
    ASSIGN_OR_RETURN(const JsonDocument document, Annotate(JsonDocument::Parse(line.text), place));
    const Json& root = document.root();
    ASSIGN_OR_RETURN(CaseResult result, Annotate(ReadRecordedCase(root, line.number), place));
    const auto [entry, is_new] = indices.try_emplace(root["function"].String(), functions.size());
    if (is_new) {
      RecordedFunction& function =
          functions.emplace_back(RecordedFunction{entry->first, root["module"].String()});
      for (const Json* name : root["parameters"].Elements())
        function.parameters.push_back(name->String());
      for (const Json* name : root["uses"].Elements()) function.operations.insert(name->String());
    }
    functions[entry->second].cases.push_back(std::move(result));
  }
  return functions;
}

}  // namespace tercet::port
