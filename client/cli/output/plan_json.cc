#include "client/cli/output/plan_json.h"

#include <algorithm>
#include <vector>

#include "base/json_writer.h"
#include "base/path_text.h"
#include "client/cli/output/items.h"
#include "client/cli/output/module_report.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

template <typename Items>
std::vector<std::string> NamesAt(const Items& items,
                                 const google::protobuf::RepeatedField<int>& indexes) {
  std::vector<std::string> names;
  names.reserve(indexes.size());
  for (const int index : indexes) names.push_back(JsonString(UnescapePath(items[index].name())));
  return names;
}

void AddModuleKeys(const v1::AnalyzePackageResponse& package, int module, JsonObject& json) {
  std::vector<std::string> imports;
  std::ranges::transform(package.modules(module).dependencies(), std::back_inserter(imports),
                         DependencyToJson);
  std::vector<std::string> cycles;
  for (const v1::ImportCycle& cycle : package.plan().import_cycles()) {
    // Only its first module lists a cycle, since a large one would fill the output.
    if (cycle.modules(0) == module)
      cycles.push_back(JsonObject()
                           .Add("kind", EnumLabel(cycle.kind()))
                           .AddArray("modules", NamesAt(package.modules(), cycle.modules()))
                           .Finish());
  }
  int64_t errors = 0;
  for (const int file : package.modules(module).files())
    errors += package.files(file).syntax_errors_size();
  json.AddArray("imports", imports).AddArray("import_cycles", cycles).Add("partial", errors > 0);
}

}  // namespace

std::string PathOf(const v1::LinkedModule& module) {
  return UnescapePath(module.path().empty() ? module.stub_path() : module.path());
}

std::string PlannedToJson(const v1::AnalyzePackageResponse& package, int index,
                          const sources::Counterparts& counterparts) {
  const auto& all = package.plan().definitions();
  const v1::PlannedDefinition& one = all[index];
  std::vector<std::string> concerns[2];
  for (const v1::Concern& concern : one.concerns()) {
    const v1::ConcernKind& kind = package.plan().concern_kinds(concern.kind());
    JsonObject json;
    json.Add("kind", kind.name())
        .Add("origin", UnescapePath(all[concern.origin()].name()))
        .Add("line", concern.line());
    concerns[kind.is_blocker() ? 0 : 1].push_back(json.Add("advice", kind.advice()).Finish());
  }
  std::vector<std::string> unresolved;
  for (const v1::UnresolvedCall& call : one.unresolved_calls())
    unresolved.push_back(JsonObject().Add("name", call.name()).Add("line", call.line()).Finish());
  JsonObject json;
  json.Add("name", UnescapePath(one.name()))
      .Add("kind", EnumLabel(one.kind()))
      .Add("path", PathOf(package.modules(one.module())));
  json.Add("line", one.line())
      .Add("lines", one.end_line() - one.line() + 1)
      .Add("branches", one.branches());
  json.Add("step", one.step()).Add("cycle", one.cycle());
  json.AddArray("calls", NamesAt(all, one.calls()))
      .AddArray("guessed_calls", NamesAt(all, one.guessed_calls()));
  json.AddArray("callers", NamesAt(all, one.callers())).AddArray("unresolved", unresolved);
  json.AddArray("blockers", concerns[0])
      .AddArray("hazards", concerns[1])
      .Add("verifiable", one.not_verifiable().empty());
  if (!one.not_verifiable().empty()) json.Add("why_not", one.not_verifiable());
  json.Add("state", EnumLabel(one.state())).Add("ready", one.ready());
  if (one.state() != v1::PORT_STATE_UNPORTED)
    json.AddRaw("coverage", JsonObject()
                                .Add("reached", one.reached_branches())
                                .Add("branches", one.measured_branches())
                                .Finish());
  if (const auto rust = counterparts.find(index); rust != counterparts.end())
    json.AddRaw("rust", ItemLabel(rust->second.item())
                            .ToJson()
                            .Add("score", double{rust->second.score()})
                            .Finish());
  if (one.kind() == v1::PLANNED_KIND_MODULE) AddModuleKeys(package, one.module(), json);
  return json.Finish();
}

}  // namespace tercet::cli
