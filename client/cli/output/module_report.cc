#include "client/cli/output/module_report.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/json_writer.h"
#include "base/path_text.h"
#include "base/status.h"
#include "client/cli/output/api_text.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/print.h"

namespace tercet::cli {
namespace {

bool IsImport(const v1::Definition& definition) {
  return definition.kind() == v1::DEFINITION_KIND_IMPORT;
}

// Whether the public listing of its own module has the definition.
bool IsListedAtHome(const v1::LinkedModule& home, int definition) {
  const auto& exports = home.exports().names();
  return home.is_public() &&
         (!home.has_exports() ||
          std::ranges::find(exports, home.definitions(definition).definition().name()) !=
              exports.end());
}

// Prints a definition of `home`, and its public members, under the name that re-exports it.
void PrintReexport(const v1::LinkedModule& home, int index, const std::string& name) {
  Print(Cat("    # from ", UnescapePath(home.name())));
  PrintDefinition(home.definitions(index).definition(), name, 1);
  for (int i = index + 1; i < home.definitions_size(); ++i) {
    const v1::Definition& member = home.definitions(i).definition();
    if (member.scope().empty()) break;
    const bool hidden = Cat(member.scope(), ".").find("._") != std::string::npos ||
                        (member.name().starts_with('_') && !member.name().ends_with("__"));
    if (!hidden) PrintDefinition(member, member.name(), DepthOf(member) + 1);
  }
}

void AppendDefinitionFields(const v1::LinkedDefinition& linked, std::string& out) {
  if (IsImport(linked.definition())) {
    v1::Definition import = linked.definition();
    import.set_value(UnescapePath(import.value()));
    AppendFields(import, out);
    AppendJsonString(UnescapePath(linked.target()), out.append(R"(,"target":)"));
  } else {
    AppendFields(linked.definition(), out);
  }
  out += linked.is_public() ? R"(,"public":true)" : R"(,"public":false)";
}

}  // namespace

void PrintModuleJson(const v1::LinkedModule& module, std::span<const std::string> errors) {
  JsonObject json;
  json.Add("module", UnescapePath(module.name())).Add("public", module.is_public());
  if (!module.path().empty()) json.Add("path", UnescapePath(module.path()));
  if (!module.stub_path().empty()) json.Add("stub_path", UnescapePath(module.stub_path()));
  json.AddArray("errors", errors);
  if (module.has_docstring()) json.Add("docstring", module.docstring());
  if (module.has_exports()) json.AddArray("all", JsonStrings(module.exports().names()));
  if (!module.exports().unknown_parts().empty())
    json.AddArray("all_unknown", JsonStrings(module.exports().unknown_parts()));
  std::string definitions;
  for (const v1::LinkedDefinition& linked : module.definitions()) {
    definitions += definitions.empty() ? "{" : ",{";
    AppendDefinitionFields(linked, definitions);
    definitions += '}';
  }
  std::vector<std::string> imports;
  for (const v1::Dependency& on : module.dependencies()) {
    imports.push_back(JsonObject()
                          .Add("module", UnescapePath(on.module()))
                          .Add("line", on.line())
                          .Add("internal", on.is_internal())
                          .Add("type_checking", on.type_checking())
                          .Add("deferred", on.deferred())
                          .Finish());
  }
  PrintRaw(
      json.AddRaw("definitions", Cat("[", definitions, "]")).AddArray("imports", imports).Finish());
}

void PrintModuleText(const v1::AnalyzePackageResponse& package, const v1::LinkedModule& module,
                     bool include_private) {
  if (!include_private && !module.is_public()) return;
  Print(UnescapePath(Cat("module ", module.name(), "  (", module.path(),
                         module.path().empty() || module.stub_path().empty() ? "" : ", ",
                         module.stub_path(), ")")));
  for (const std::string& part : module.exports().unknown_parts())
    Print(Cat("    # __all__ also depends on: ", part));
  std::set<std::string> undefined(module.exports().names().begin(), module.exports().names().end());
  for (const v1::LinkedDefinition& linked : module.definitions()) {
    const v1::Definition& definition = linked.definition();
    if (definition.scope().empty()) undefined.erase(definition.name());
    // A star import from outside the package may bring any name, so it is shown.
    const bool open_star = definition.name() == "*" && !module.has_exports();
    if (!include_private && !linked.is_public() && !open_star) continue;
    if (!include_private && linked.has_target_index()) {
      const v1::LinkedModule& home = package.modules(linked.target_index().module());
      if (!IsListedAtHome(home, linked.target_index().definition())) {
        PrintReexport(home, linked.target_index().definition(), definition.name());
        continue;
      }
    }
    if (IsImport(definition)) {
      v1::Definition followed = definition;
      followed.set_value(UnescapePath(linked.target()));
      PrintDefinition(followed, definition.name(), DepthOf(definition) + 1);
    } else {
      PrintDefinition(definition, definition.name(), DepthOf(definition) + 1);
    }
  }
  for (const std::string& name : undefined)
    Print(Cat("    ", name, "  # in __all__; a submodule, or bound at run time"));
}

void PrintModuleImports(const v1::LinkedModule& module) {
  for (const v1::Dependency& on : module.dependencies()) {
    Print(UnescapePath(
        Cat(module.name(), " -> ", on.module(), on.is_internal() ? "" : " (external)",
            on.type_checking() ? " (type checking)" : (on.deferred() ? " (deferred)" : ""))));
  }
}

}  // namespace tercet::cli
