#include "client/cli/output/plan_page.h"

#include <filesystem>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/path_text.h"
#include "base/status.h"
#include "base/utf8.h"
#include "client/cli/output/fill_page.h"
#include "client/cli/output/plan_json.h"
#include "client/lib/files/source_file.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

// The build makes these of the files in client/cli/output/page/.
constexpr char kPlanHtml[] =
#include "cli/output/page/plan.html.inc"
    ;
constexpr char kPlanStyle[] =
#include "cli/output/page/page.css.inc"
#include "cli/output/page/plan.css.inc"
    ;
constexpr char kPlanScript[] =
#include "cli/output/page/plan.js.inc"
    ;

template <typename Numbers>
std::string NumberList(const Numbers& numbers) {
  return Cat("[", absl::StrJoin(numbers, ","), "]");
}

// Unlike `--json`, it has indexes for names, which keeps a large page small.
std::string PageEntry(const v1::PlannedDefinition& one) {
  std::vector<std::string> concerns;
  for (const v1::Concern& concern : one.concerns())
    concerns.push_back(NumberList(std::vector{concern.kind(), concern.origin(), concern.line()}));
  std::vector<int> unresolved;
  for (const v1::UnresolvedCall& call : one.unresolved_calls()) unresolved.push_back(call.line());
  JsonObject json;
  json.Add("name", UnescapePath(one.name()))
      .Add("kind", EnumLabel(one.kind()))
      .Add("module", one.module());
  json.Add("line", one.line())
      .Add("end", one.end_line())
      .Add("branches", one.branches())
      .Add("step", one.step())
      .Add("cycle", one.cycle());
  json.AddRaw("calls", NumberList(one.calls()))
      .AddRaw("guessed", NumberList(one.guessed_calls()))
      .AddRaw("callers", NumberList(one.callers()));
  json.AddArray("concerns", concerns)
      .AddRaw("unresolved", NumberList(unresolved))
      .Add("whyNot", one.not_verifiable());
  json.Add("state", one.ready() ? "ready" : EnumLabel(one.state()));
  return json
      .AddRaw("coverage", NumberList(std::vector{one.reached_branches(), one.measured_branches()}))
      .Finish();
}

}  // namespace

std::string PlanPage(const v1::AnalyzePackageResponse& package) {
  std::vector<std::string> definitions;
  std::vector<bool> is_shown(package.modules_size());
  for (const v1::PlannedDefinition& one : package.plan().definitions()) {
    definitions.push_back(PageEntry(one));
    is_shown[one.module()] = true;
  }
  std::vector<std::string> modules;
  for (const v1::LinkedModule& module : package.modules()) {
    std::error_code error;
    const std::string path = PathOf(module);
    const bool has_source =
        is_shown[modules.size()] && std::filesystem::is_regular_file(path, error);
    const std::string source = has_source ? files::ReadSource(path).value_or("") : "";
    modules.push_back(JsonObject()
                          .Add("name", UnescapePath(module.name()))
                          .Add("path", path)
                          .Add("source", RepairUtf8(source))
                          .Finish());
  }
  std::vector<std::string> kinds;
  for (const v1::ConcernKind& kind : package.plan().concern_kinds())
    kinds.push_back(JsonObject()
                        .Add("name", kind.name())
                        .Add("blocks", kind.is_blocker())
                        .Add("advice", kind.advice())
                        .Finish());
  JsonObject data;
  data.AddArray("modules", modules)
      .AddArray("definitions", definitions)
      .AddArray("kinds", kinds)
      .AddArray("notes", JsonStrings(package.plan().notes()));
  return FillPage(kPlanHtml, kPlanStyle, kPlanScript, data.Finish());
}

}  // namespace tercet::cli
