#include "client/cli/verify/scaffold.h"

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/cli/output/print.h"
#include "client/cli/verify/rust_code.h"
#include "client/cli/verify/summary.h"

namespace tercet::cli {
namespace {

constexpr std::string_view kManifest =
#include "verify/rust/Cargo.toml.inc"
    ;
constexpr std::string_view kHost =
#include "verify/rust/wasm.mjs.inc"
    ;
constexpr std::string_view kLibrary =
#include "verify/rust/lib.rs.inc"
    ;
constexpr std::string_view kMain =
#include "verify/rust/main.rs.inc"
    ;
constexpr std::string_view kJson =
#include "verify/rust/json.rs.inc"
    ;
constexpr std::string_view kWire =
#include "verify/rust/wire.rs.inc"
    ;

// Each file that is ours to rewrite says so near its start.
constexpr std::string_view kMark = "Written by `tercet verify --scaffold rust`";

struct ScaffoldFile {
  const char* name;
  std::string_view text;
};

}  // namespace

absl::StatusOr<ExitCode> WriteRustScaffold(const Reference& reference, const std::string& folder,
                                           const std::string& rerun, bool json) {
  std::vector<const v1::ReferenceFunction*> driven;
  for (const v1::ReferenceFunction& function : reference.functions) {
    function.skip_reason().empty()
        ? driven.push_back(&function)
        : PrintError(Cat(function.name(), ": skipped: ", function.skip_reason()));
  }
  if (driven.empty()) return Invalid("no function can be driven, so there is nothing to scaffold");
  const RustCode code = WriteRustCode(driven);
  const ScaffoldFile files[] = {{"src/adapter.rs", code.adapter}, {"src/json.rs", kJson},
                                {"src/lib.rs", kLibrary},         {"src/main.rs", kMain},
                                {"src/wire.rs", kWire},           {"wasm.mjs", kHost},
                                {"Cargo.toml", kManifest},        {"src/port.rs", code.stubs}};
  const std::filesystem::path root = folder;
  std::error_code error;
  for (const auto& [name, text] : files) {
    if (text.find(kMark) == std::string_view::npos || !std::filesystem::exists(root / name, error))
      continue;
    ASSIGN_OR_RETURN(const std::string old, ReadFile(root / name));
    if (old.find(kMark) == std::string::npos)
      return Invalid(
          (root / name).string(),
          " is not a scaffold's, and would be lost; choose another folder with --output");
  }
  for (const auto& [name, text] : files) {
    const std::string path = root / name;
    const bool kept =
        text.find(kMark) == std::string_view::npos && std::filesystem::exists(path, error);
    if (!kept) RETURN_IF_ERROR(WriteFile(path, text));
    json ? PrintRaw(JsonObject().Add("path", path).Add("written", !kept).Finish())
         : Print(Cat(kept ? "kept  " : "wrote ", path));
  }
  ASSIGN_OR_RETURN(const std::string port, ReadFile(root / "src/port.rs"));
  for (const std::string& signature : code.signatures) {
    if (port.find(signature.substr(3, signature.find('(') - 2)) == std::string::npos)
      PrintError(Cat("src/port.rs still needs: ", signature));
  }
  if (json) return kAllWell;
  Print(Cat("Fill in ", (root / "src/port.rs").string(), ", and then:"));
  Print(Cat("  cargo build --release --manifest-path ", ShellWord((root / "Cargo.toml").string())));
  Print(
      Cat("  ", rerun, " --port ", ShellWord(ShellWord((root / "target/release/port").string()))));
  return kAllWell;
}

}  // namespace tercet::cli
