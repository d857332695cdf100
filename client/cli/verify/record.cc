// tercet record

#include <algorithm>
#include <filesystem>

#include "base/file.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "client/cli/verify/case_stream.h"
#include "client/cli/verify/commands.h"

namespace tercet::cli {
namespace {

// What helps a replay to name parameters and causes.
void AddDescription(const v1::ReferenceFunction& function, JsonObject& line) {
  for (const auto& [key, names] :
       {std::pair("parameters", &function.types(function.arguments()).keys()),
        std::pair("uses", &function.uses())}) {
    std::vector<std::string> quoted(names->size());
    std::ranges::transform(*names, quoted.begin(), JsonString);
    line.AddArray(key, quoted);
  }
}

// Returns how many of its cases the reference answered.
absl::StatusOr<int64_t> Record(Reference& reference, const v1::ReferenceFunction& function,
                               Client& client, int64_t first_id, std::string& out) {
  CaseStream stream(reference, function, client);
  int64_t count = 0;
  int64_t left_out = 0;
  std::string why;
  for (;;) {
    ASSIGN_OR_RETURN(const std::vector<Trial> trials, stream.Next());
    if (trials.empty()) break;
    for (const Trial& trial : trials) {
      const Outcome& outcome = trial.expected;
      if (!outcome.answered()) {
        if (left_out++ == 0) why = outcome.text;
        continue;
      }
      JsonObject line;
      line.Add("id", first_id + count).Add("function", function.name()).AddRaw("args", trial.args);
      outcome.kind == Outcome::kReturned ? line.AddRaw("result", outcome.text)
                                         : line.Add("error", outcome.text);
      if (!outcome.args_after.empty()) line.AddRaw("args_after", outcome.args_after);
      if (count++ == 0) AddDescription(function, line);
      out.append(line.Finish()).push_back('\n');
    }
  }
  for (const std::string& note :
       {left_out == 0 ? "" : Cat(Count(left_out, "case"), " left out, the first since ", why),
        stream.Narrowing(), stream.StopReason()}) {
    if (!note.empty()) PrintError(Cat(function.name(), ": ", note));
  }
  return count;
}

}  // namespace

absl::StatusOr<ExitCode> Run(const RecordJob& command, Client& client, bool json) {
  if (std::error_code error;
      std::filesystem::equivalent(command.output, command.reference.path, error))
    return Invalid("--output is the reference itself");
  ASSIGN_OR_RETURN(Reference reference, Reference::Open(command.reference, client));
  RETURN_IF_ERROR(reference.Start(command.limits));
  std::string lines;
  int64_t total = 0;
  for (const v1::ReferenceFunction& function : reference.functions) {
    if (!function.skip_reason().empty()) {
      PrintError(Cat(function.name(), ": skipped: ", function.skip_reason()));
      continue;
    }
    ASSIGN_OR_RETURN(const int64_t count, Record(reference, function, client, total + 1, lines));
    total += count;
  }
  if (total == 0) return Invalid("no case was recorded");
  if (command.output == "-") {
    PrintRaw(std::string_view(lines).substr(0, lines.size() - 1));
    return kAllWell;
  }
  RETURN_IF_ERROR(WriteFile(command.output, lines));
  json ? PrintRaw(JsonObject().Add("path", command.output).Add("cases", total).Finish())
       : Print(Cat("Recorded ", Count(total, "case"), " in ", command.output, "."));
  return kAllWell;
}

}  // namespace tercet::cli
