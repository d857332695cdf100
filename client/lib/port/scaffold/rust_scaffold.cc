#include "client/lib/port/scaffold/rust_scaffold.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/file.h"
#include "base/json.h"
#include "base/status.h"
#include "client/lib/files/text_file.h"
#include "client/lib/port/reference/describe.h"
#include "client/lib/port/scaffold/rust_code.h"
#include "client/lib/port/scaffold/rust_names.h"

namespace tercet::port {
namespace {

constexpr std::string_view kCargoToml =
#include "scaffold/rust/Cargo.toml.inc"
    ;
constexpr std::string_view kWasmMjs =
#include "scaffold/rust/wasm.mjs.inc"
    ;
constexpr std::string_view kLibRs =
#include "scaffold/rust/lib.rs.inc"
    ;
constexpr std::string_view kMainRs =
#include "scaffold/rust/main.rs.inc"
    ;
constexpr std::string_view kJsonRs =
#include "scaffold/rust/json.rs.inc"
    ;
constexpr std::string_view kWireRs =
#include "scaffold/rust/wire.rs.inc"
    ;

// The generated files have these words near their start. The two that the user edits do not.
constexpr std::string_view kGeneratedMark = "Written by `tercet verify --scaffold rust`";

struct ScaffoldFile {
  std::string name;
  std::string_view text;
};

bool IsGenerated(std::string_view text) {
  return text.find(kGeneratedMark) != std::string_view::npos;
}

// Whether the stubs have a function, given its signature. The user may have changed the types.
bool Defines(const std::string& stubs, const std::string& signature) {
  const size_t start = signature.find("fn ");
  const std::string head = signature.substr(start, signature.find('(') + 1 - start);
  if (!signature.starts_with("impl ")) return absl::StrContains(stubs, head);
  const std::string block = signature.substr(0, signature.find('{') + 1);
  for (size_t at = stubs.find(block); at != std::string::npos; at = stubs.find(block, at + 1)) {
    if (stubs.find(head, at) < stubs.find("\n}", at)) return true;
  }
  return false;
}

// Those that the crate has, in the order of their suffixes.
absl::StatusOr<std::vector<CrateModule>> ReadModules(const std::filesystem::path& root) {
  std::vector<CrateModule> modules;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(root / "src", error)) {
    const std::string stem = entry.path().stem();
    if (!stem.starts_with("adapter") || entry.path().extension() != ".rs") continue;
    ASSIGN_OR_RETURN(const std::string text, files::ReadText(entry.path()));
    if (IsGenerated(text)) modules.push_back(ReadAdapter(stem.substr(strlen("adapter")), text));
  }
  std::ranges::sort(modules, {}, &CrateModule::suffix);
  return modules;
}

// Removes the module from `modules`, or makes it up if it is new.
CrateModule TakeModule(const std::string& name, std::span<const DrivenFunction> functions,
                       std::vector<CrateModule>& modules) {
  auto found = std::ranges::find(modules, name, &CrateModule::name);
  // An adapter may not name its module. It is then known by its functions.
  if (found == modules.end() && !modules.empty() && modules[0].name.empty() &&
      std::ranges::any_of(functions, [&](const DrivenFunction& function) {
        return std::ranges::count(modules[0].functions, function.name()) > 0;
      }))
    found = modules.begin();
  CrateModule module;
  if (found != modules.end()) {
    module = std::move(*found);
    modules.erase(found);
  } else if (!modules.empty()) {
    module.suffix = "_";
    for (const char c : name)
      module.suffix += absl::ascii_isalnum(c) ? absl::ascii_tolower(c) : '_';
    while (std::ranges::count(modules, module.suffix, &CrateModule::suffix) > 0)
      module.suffix += '2';
  }
  module.name = name;
  return module;
}

std::string LibraryRoot(std::vector<CrateModule> modules) {
  std::ranges::sort(modules, {}, &CrateModule::suffix);
  std::string adapters;
  std::string ports;
  std::vector<std::string> entries;
  for (const CrateModule& module : modules) {
    adapters += Cat("mod adapter", module.suffix, ";\n");
    ports += Cat("pub mod port", module.suffix, ";\n");
    entries.push_back(Cat("(", RustString(module.name), ", adapter", module.suffix, "::call)"));
  }
  return absl::StrReplaceAll(ToAbsl(kLibRs),
                             {{"mod adapter;\n", adapters},
                              {"pub mod port;\n", ports},
                              {R"(("", adapter::call))", absl::StrJoin(entries, ", ")}});
}

absl::StatusOr<std::vector<DrivenFunction>> DescribeForScaffold(const ReferenceOptions& options,
                                                                const RunLimits& limits,
                                                                Client& client, const Warn& warn) {
  ASSIGN_OR_RETURN(const Config config, ConfigOf(options));
  ASSIGN_OR_RETURN(const std::unique_ptr<PythonRunner> runner,
                   PythonRunner::Create(options, /*port=*/{}, config, limits));
  absl::StatusOr<Description> description =
      Describe(options, {.is_scaffold = true}, config, *runner, client);
  if (description.ok()) return std::move(description->functions);
  if (options.is_importable()) return description.status();
  // The source is enough for plain functions, so a module that cannot be imported still gets those.
  absl::StatusOr<std::vector<DrivenFunction>> plain = DescribeFromSource(options, config, client);
  if (!plain.ok() || plain->empty()) return description.status();
  warn(Cat("only functions with plain annotations are scaffolded: ",
           description.status().message()));
  return plain;
}

// A dataclass is a struct with the same fields, which needs no constructor.
bool IsPlainConstructor(const DrivenFunction& function) {
  const absl::StatusOr<JsonDocument> plan = JsonDocument::Parse(function.plan);
  const v1::ReferenceFunction& described = function.description;
  return function.name().ends_with(".__init__") && plan.ok() &&
         plan->root()["classes"][described.types(described.returns()).class_name()]["kind"]
                 .String() != "constructor";
}

// Leaves out what would keep the user's stubs from compiling, unless --function asks for it.
void KeepWanted(const ReferenceOptions& options, const CrateModule& module,
                const std::optional<std::string>& stubs, std::vector<DrivenFunction>& functions,
                const Warn& warn) {
  std::vector<std::string> left_out;
  std::erase_if(functions, [&](const DrivenFunction& function) {
    const std::string& name = function.name();
    if (function.skipped()) warn(Cat(name, ": skipped: ", function.description.skip_reason()));
    if (function.skipped() || IsPlainConstructor(function)) return true;
    if (!stubs || function.readable || !options.functions.empty()) return false;
    // A class's sequences and objects call its other members, so it comes whole.
    const std::string outermost = name.substr(0, name.find('.'));
    if (std::ranges::count(module.functions, name) > 0 || Defines(*stubs, Cat("fn ", name, "(")) ||
        std::ranges::count(module.functions, outermost) > 0)
      return false;
    if (std::ranges::count(left_out, outermost) == 0) left_out.push_back(outermost);
    return true;
  });
  if (!left_out.empty())
    warn(Cat("your stubs lack these, so they are left out; add them with --function ",
             absl::StrJoin(left_out, ",")));
}

absl::StatusOr<std::vector<RustScaffold::File>> WriteFiles(const std::filesystem::path& root,
                                                           std::span<const ScaffoldFile> files) {
  std::error_code error;
  for (const auto& [name, text] : files) {
    if (!IsGenerated(text) || !std::filesystem::exists(root / name, error)) continue;
    ASSIGN_OR_RETURN(const std::string old, ReadFile(root / name));
    if (!IsGenerated(old))
      return Invalid(
          (root / name).string(),
          " is not a scaffold's, and would be lost; choose another folder with --output");
  }
  std::vector<RustScaffold::File> written;
  for (const auto& [name, text] : files) {
    const std::string path = root / name;
    const bool kept = !IsGenerated(text) && std::filesystem::exists(path, error);
    if (!kept) RETURN_IF_ERROR(WriteFile(path, text));
    written.push_back({path, !kept});
  }
  return written;
}

}  // namespace

absl::StatusOr<RustScaffold> WriteRustScaffold(const ReferenceOptions& options,
                                               const std::string& folder, const RunLimits& limits,
                                               Client& client, const Warn& warn) {
  const std::filesystem::path root = folder;
  ASSIGN_OR_RETURN(std::vector<DrivenFunction> functions,
                   DescribeForScaffold(options, limits, client, warn));
  ASSIGN_OR_RETURN(std::vector<CrateModule> modules, ReadModules(root));
  const CrateModule module = TakeModule(options.module_name(), functions, modules);
  if (!options.functions.empty() && !module.functions.empty()) {
    // They are added to those that the crate has, unless the module has since lost one of them.
    ReferenceOptions wider = options;
    wider.functions = module.functions;
    for (const std::string& name : options.functions) {
      if (std::ranges::count(wider.functions, name) == 0) wider.functions.push_back(name);
    }
    functions = DescribeForScaffold(wider, limits, client, warn).value_or(functions);
  }

  RustScaffold scaffold = {.stubs = Cat("src/port", module.suffix, ".rs")};
  std::optional<std::string> stubs;
  if (std::error_code error; std::filesystem::exists(root / scaffold.stubs, error)) {
    ASSIGN_OR_RETURN(stubs, ReadFile(root / scaffold.stubs));
  }
  KeepWanted(options, module, stubs, functions, warn);
  if (functions.empty())
    return Invalid("no function can be driven, so there is nothing to scaffold");
  ASSIGN_OR_RETURN(const RustCode code, GenerateRustCode(module, functions, modules));
  modules.push_back(module);
  const std::string library = LibraryRoot(std::move(modules));
  const ScaffoldFile files[] = {{Cat("src/adapter", module.suffix, ".rs"), code.adapter},
                                {"src/json.rs", kJsonRs},
                                {"src/lib.rs", library},
                                {"src/main.rs", kMainRs},
                                {"src/wire.rs", kWireRs},
                                {"wasm.mjs", kWasmMjs},
                                {"Cargo.toml", kCargoToml},
                                {scaffold.stubs, code.stubs}};
  ASSIGN_OR_RETURN(scaffold.files, WriteFiles(root, files));
  for (const std::string& signature : code.signatures) {
    if (stubs && !Defines(*stubs, signature)) scaffold.missing_stubs.push_back(signature);
  }
  return scaffold;
}

}  // namespace tercet::port
