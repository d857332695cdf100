// tercet api

#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>

#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/client_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/api_text.h"
#include "client/cli/output/message_json.h"
#include "client/cli/package.h"
#include "client/cli/parse_files.h"

namespace tercet::cli {
namespace {

namespace fs = std::filesystem;

bool IsPackage(const fs::path& folder) {
  std::error_code error;
  return fs::exists(folder / "__init__.py", error) || fs::exists(folder / "__init__.pyi", error);
}

fs::path Normal(const std::string& path) {
  std::error_code error;
  const fs::path normal = fs::absolute(path, error).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

// Whether a folder looks like one that is put on sys.path.
bool IsImportRoot(const fs::path& folder) {
  std::error_code error;
  const auto has = [&](const char* name) { return fs::exists(folder / name, error); };
  return !IsPackage(folder) &&
         (folder.filename() == "src" || has("pyproject.toml") || has("setup.py") || has(".git"));
}

// Folders with no __init__ below it are namespace packages.
fs::path ImportRoot(const fs::path& file, const fs::path& named) {
  fs::path base = file.parent_path();
  while (base != named && base != base.parent_path() && !IsImportRoot(base))
    base = base.parent_path();
  while (
      base != base.parent_path() && !IsImportRoot(base) &&
      (IsPackage(base) || IsPackage(base.parent_path()) || base.parent_path().filename() == "src"))
    base = base.parent_path();
  return base;
}

std::string ModuleName(const std::string& path, const std::string& root) {
  if (path == "-") return "stdin";
  const fs::path file = Normal(path);
  const fs::path base = ImportRoot(file, path == root ? file.parent_path() : Normal(root));
  std::string name;
  for (const fs::path& part :
       (file.stem() == "__init__" ? file.parent_path() : file.parent_path() / file.stem())
           .lexically_relative(base)) {
    std::string word = part;
    if (name.empty() && word.ends_with("-stubs")) word.resize(word.size() - 6);
    name += (name.empty() ? "" : ".") + word;
  }
  return name;
}

void AddFile(ParsedInput& input, const std::string& root, Package& package) {
  const std::string& path = input.file.path;
  const bool is_stub = path.ends_with(".pyi");
  const std::string name = ModuleName(path, root);
  Module* module = &package.Add(name);
  if (const std::string& known = is_stub ? module->stub_path : module->path;
      !known.empty() && Normal(known) == Normal(path))
    return;
  // Two files can have one name, as the tests of two projects do. Neither is dropped.
  for (int copy = 2; !(is_stub ? module->stub_path : module->path).empty(); ++copy)
    module = &package.Add(Cat(name, "#", copy));
  (is_stub ? module->stub_path : module->path) = path;
  (is_stub ? module->stub : module->api).Swap(input.result.mutable_api());
  module->is_package = fs::path(path).stem() == "__init__";
  std::ranges::move(ErrorsToJson(input), std::back_inserter(module->errors));
}

std::vector<std::string> Strings(const std::vector<std::string>& texts) {
  std::vector<std::string> json(texts.size());
  std::ranges::transform(texts, json.begin(), JsonString);
  return json;
}

void PrintJson(const Package& package, const Module& module) {
  JsonObject json;
  json.Add("module", module.name).Add("public", IsPublicModule(module.name));
  if (!module.path.empty()) json.Add("path", module.path);
  if (!module.stub_path.empty()) json.Add("stub_path", module.stub_path);
  json.AddArray("errors", module.errors);
  if (module.api.has_docstring()) json.Add("docstring", module.api.docstring());
  if (module.exports) json.AddArray("all", Strings(*module.exports));
  if (!module.unknown_exports.empty())
    json.AddArray("all_unknown", Strings(module.unknown_exports));
  std::vector<std::string> definitions;
  const std::vector<bool> flags = package.PublicFlags(module);
  for (const v1::Definition& definition : module.api.definitions()) {
    JsonObject one = MessageToJson(definition);
    if (definition.kind() == v1::DEFINITION_KIND_IMPORT)
      one.Add("target", package.Follow(module, definition).path);
    definitions.push_back(one.Add("public", flags[definitions.size()]).Finish());
  }
  std::vector<std::string> imports;
  for (const Dependency& on : package.Dependencies(module)) {
    imports.push_back(JsonObject()
                          .Add("module", on.module)
                          .Add("line", on.line)
                          .Add("internal", on.internal)
                          .Add("type_checking", on.type_checking)
                          .Add("deferred", on.deferred)
                          .Finish());
  }
  PrintRaw(json.AddArray("definitions", definitions).AddArray("imports", imports).Finish());
}

// What a private module defines is shown where it is re-exported, since it is shown nowhere else.
void PrintReexport(const Target& target, const std::string& name) {
  const auto& definitions = target.module->api.definitions();
  Print(Cat("    # from ", target.module->name));
  PrintDefinition(definitions[target.definition], name, 1);
  for (int i = target.definition + 1; i < definitions.size() && !definitions[i].scope().empty();
       ++i) {
    const v1::Definition& member = definitions[i];
    const bool hidden = Cat(member.scope(), ".").find("._") != std::string::npos ||
                        (member.name().starts_with('_') && !member.name().ends_with("__"));
    if (!hidden) PrintDefinition(member, member.name(), DepthOf(member) + 1);
  }
}

void PrintText(const Package& package, const Module& module, bool all) {
  if (!all && !IsPublicModule(module.name)) return;
  Print(Cat("module ", module.name, "  (", module.path,
            module.path.empty() || module.stub_path.empty() ? "" : ", ", module.stub_path, ")"));
  for (const std::string& part : module.unknown_exports)
    Print(Cat("    # __all__ also depends on: ", part));
  const std::vector<bool> flags = package.PublicFlags(module);
  for (int i = 0; i < module.api.definitions_size(); ++i) {
    // A star from outside may bring any name.
    if (!all && !flags[i] && (module.exports || module.api.definitions(i).name() != "*")) continue;
    v1::Definition definition = module.api.definitions(i);
    if (definition.kind() == v1::DEFINITION_KIND_IMPORT) {
      const Target target = package.Follow(module, definition);
      if (!all && target.definition >= 0 &&
          !(IsPublicModule(target.module->name) &&
            (!target.module->exports ||
             target.module->exported.contains(
                 target.module->api.definitions(target.definition).name())))) {
        PrintReexport(target, definition.name());
        continue;
      }
      definition.set_value(target.path);
    }
    PrintDefinition(definition, definition.name(), DepthOf(definition) + 1);
  }
  for (const std::string& name : module.exported) {
    if (!module.names.contains(name))
      Print(Cat("    ", name, "  # in __all__; a submodule, or bound at run time"));
  }
}

void PrintGraph(const Package& package, const Module& module) {
  for (const Dependency& on : package.Dependencies(module)) {
    Print(Cat(module.name, " -> ", on.module, on.internal ? "" : " (external)",
              on.type_checking ? " (type checking)" : (on.deferred ? " (deferred)" : "")));
  }
}

class ApiCommand final : public ClientCommand {
 public:
  ApiCommand() : ClientCommand("api", "Show a package's public API, without importing it") {}

 private:
  void AddFlags(Flags& flags) override {
    AddSourceFlags(flags, job_.search, job_.options);
    AddParseDeviceFlag(flags);
    flags.AddSwitch("--private", include_private_,
                    "Show private names too; --json always has them");
    flags.AddSwitch("--graph", graph_, "Show which module imports which instead");
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;

  ParseJob job_;
  bool include_private_ = false;
  bool graph_ = false;
};

absl::StatusOr<ExitCode> ApiCommand::Call(Client& client) {
  ParseJob parse = job_;
  parse.options.set_include_api(true);
  parse.search.notebooks = false;
  Package package;
  ASSIGN_OR_RETURN(const ParseTally tally, ParseFiles(parse, client, [&](ParsedInput& input) {
                     if (!json()) std::ranges::for_each(ErrorLines(input), Print);
                     if (input.file.status.ok())
                       AddFile(input, parse.search.paths[input.file.root], package);
                   }));
  package.Link();
  for (const auto& [name, module] : package.modules()) {
    if (json()) {
      PrintJson(package, module);
    } else {
      graph_ ? PrintGraph(package, module) : PrintText(package, module, include_private_);
    }
  }
  if (!json()) Print(tally.Text());
  return tally.code();
}

}  // namespace

std::unique_ptr<Command> NewApiCommand() { return std::make_unique<ApiCommand>(); }

}  // namespace tercet::cli
