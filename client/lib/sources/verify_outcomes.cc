#include "client/lib/sources/verify_outcomes.h"

#include <vector>

#include "base/json.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/lib/files/text_file.h"

namespace tercet::sources {
namespace {

absl::Status ReadOutcome(std::string_view line, v1::VerifyOutcome& outcome) {
  ASSIGN_OR_RETURN(const JsonDocument document, JsonDocument::Parse(line));
  const Json& record = document.root();
  outcome.set_module(RepairUtf8(record["module"].String()));
  outcome.set_function(RepairUtf8(record["function"].String()));
  outcome.set_verdict(record["unported"].Bool(false) ? "skipped"
                                                     : RepairUtf8(record["verdict"].String()));
  outcome.set_reached(static_cast<int>(record["coverage"]["reached"].Int().value_or(0)));
  outcome.set_branches(static_cast<int>(record["coverage"]["branches"].Int().value_or(0)));
  if (!outcome.function().empty() && !outcome.verdict().empty()) return absl::OkStatus();
  return Invalid("it has no `function` or no `verdict`, so it is not from `tercet verify --json`");
}

}  // namespace

absl::Status ReadVerifyOutcomes(const std::string& path, v1::PlanOptions& options) {
  ASSIGN_OR_RETURN(const std::string text, files::ReadText(path));
  ASSIGN_OR_RETURN(const std::vector<files::Line> lines, files::SplitJsonLines(path, text));
  if (lines.empty())
    return Invalid(path, " is empty, so the run of verify that wrote it probably failed");
  for (const files::Line& line : lines)
    RETURN_IF_ERROR(
        Annotate(ReadOutcome(line.text, *options.add_outcomes()), Cat(path, ":", line.number)));
  return absl::OkStatus();
}

}  // namespace tercet::sources
