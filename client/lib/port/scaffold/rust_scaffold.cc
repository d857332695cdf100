#include "client/lib/port/scaffold/rust_scaffold.h"

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/status.h"
#include "client/lib/port/reference/describe.h"
#include "client/lib/port/scaffold/rust_code.h"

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
  const char* name;
  std::string_view text;
};

bool IsGenerated(std::string_view text) {
  return text.find(kGeneratedMark) != std::string_view::npos;
}

}  // namespace

absl::StatusOr<RustScaffold> WriteRustScaffold(const ReferenceOptions& options,
                                               const std::string& folder, Client& client,
                                               const Warn& warn) {
  if (options.is_importable())
    return Invalid("there is no file ", options.path, ", and a scaffold is written from a file");
  ASSIGN_OR_RETURN(const Config config, ConfigOf(options));
  ASSIGN_OR_RETURN(const std::vector<DrivenFunction> all,
                   DescribeFromSource(options, config, client));
  std::vector<v1::ReferenceFunction> functions;
  for (const DrivenFunction& driven : all) {
    const v1::ReferenceFunction& function = driven.description;
    if (function.skip_reason().empty()) {
      functions.push_back(function);
    } else {
      warn(Cat(function.name(), ": skipped: ", function.skip_reason()));
    }
  }
  if (functions.empty())
    return Invalid("no function can be driven, so there is nothing to scaffold");
  const RustCode code = GenerateRustCode(functions);
  const ScaffoldFile files[] = {{"src/adapter.rs", code.adapter}, {"src/json.rs", kJsonRs},
                                {"src/lib.rs", kLibRs},           {"src/main.rs", kMainRs},
                                {"src/wire.rs", kWireRs},         {"wasm.mjs", kWasmMjs},
                                {"Cargo.toml", kCargoToml},       {"src/port.rs", code.stubs}};
  const std::filesystem::path root = folder;
  std::error_code error;
  for (const auto& [name, text] : files) {
    if (!IsGenerated(text) || !std::filesystem::exists(root / name, error)) continue;
    ASSIGN_OR_RETURN(const std::string old, ReadFile(root / name));
    if (!IsGenerated(old))
      return Invalid(
          (root / name).string(),
          " is not a scaffold's, and would be lost; choose another folder with --output");
  }
  RustScaffold scaffold;
  for (const auto& [name, text] : files) {
    const std::string path = root / name;
    const bool kept = !IsGenerated(text) && std::filesystem::exists(path, error);
    if (!kept) RETURN_IF_ERROR(WriteFile(path, text));
    scaffold.files.push_back({path, !kept});
  }
  ASSIGN_OR_RETURN(const std::string port, ReadFile(root / "src/port.rs"));
  for (const std::string& signature : code.signatures) {
    // It looks for "fn NAME(", since the user may have changed the types.
    if (port.find(signature.substr(3, signature.find('(') - 2)) == std::string::npos)
      scaffold.missing_stubs.push_back(signature);
  }
  return scaffold;
}

}  // namespace tercet::port
