#include "client/lib/port/report/function_report.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "base/json.h"
#include "base/message_text.h"
#include "base/status.h"
#include "client/lib/port/report/likely_cause.h"
#include "client/lib/port/report/python_literal.h"

namespace tercet::port {

void SortSmallestFirst(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) { return finding.result.args.size(); });
}

bool FunctionReport::is_unported() const {
  return verdict == kDiffers && count(CaseResult::kMatch) == 0 &&
         std::ranges::all_of(findings, MeansUnported, &Finding::cause);
}

std::string FunctionReport::CallText(std::string_view args, size_t max_value_bytes) const {
  std::vector<std::string> parts;
  if (const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(args); document.ok()) {
    for (const Json* value : document->root().Elements()) {
      const bool named = parts.size() < parameters.size();
      parts.push_back(Cat(named ? parameters[parts.size()] + "=" : "",
                          Shown(PythonLiteral(value->text()), max_value_bytes)));
    }
  }
  return Cat(name, "(", absl::StrJoin(parts, ", "), ")");
}

}  // namespace tercet::port
