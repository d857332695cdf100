#include "client/cli/verify/reference.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/lib/files/source_file.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

constexpr std::string_view kHarness =
#include "verify/harness.py.inc"
    ;

template <typename Strings>
std::string JsonStrings(const Strings& strings) {
  return Cat("[",
             absl::StrJoin(
                 strings, ",",
                 [](std::string* out, const std::string& text) { AppendJsonString(text, *out); }),
             "]");
}

std::string ToJson(const v1::ReferenceFunction& function) {
  std::vector<std::string> types;
  for (const v1::ValueType& type : function.types()) {
    types.push_back(JsonObject()
                        .Add("kind", EnumLabel(type.kind()))
                        .Add("class_name", type.class_name())
                        .Add("builtin", type.builtin())
                        .AddRaw("items", Cat("[", absl::StrJoin(type.items(), ","), "]"))
                        .AddRaw("keys", JsonStrings(type.keys()))
                        .AddRaw("choices", JsonStrings(type.choices()))
                        .Finish());
  }
  return JsonObject()
      .Add("name", function.name())
      .Add("arguments", function.arguments())
      .AddArray("types", types)
      .Finish();
}

}  // namespace

absl::StatusOr<Reference> Reference::Open(const ReferenceOptions& options, Client& client) {
  Reference reference = {options};
  std::error_code error;
  if (std::filesystem::is_directory(options.path, error))
    return Invalid(
        options.path,
        " is a folder; give the file that defines the functions, which `tercet api` shows");
  // Python reads the file again, so it cannot be standard input.
  ASSIGN_OR_RETURN(*reference.module.mutable_source(),
                   files::ReadSource(options.path == "-" ? "./-" : options.path));
  const std::string beside = std::filesystem::path(options.path).replace_extension(".tercet.toml");
  if (!options.config.empty() || std::filesystem::exists(beside, error)) {
    ASSIGN_OR_RETURN(reference.config,
                     ReadConfig(options.config.empty() ? beside : options.config));
  }
  reference.module.mutable_bounds()->Add(reference.config.bounds.begin(),
                                         reference.config.bounds.end());
  if (options.int_bits != 0) reference.module.add_bounds()->set_int_bits(options.int_bits);
  v1::DescribeFunctionsRequest request;
  *request.mutable_module() = reference.module;
  request.mutable_functions()->Add(options.functions.begin(), options.functions.end());
  absl::StatusOr<v1::DescribeFunctionsResponse> response =
      client.DescribeFunctions(std::move(request));
  if (absl::IsUnavailable(response.status())) return response.status();
  RETURN_IF_ERROR(Annotate(response.status(), options.path));
  for (v1::ReferenceFunction& function : *response->mutable_functions()) {
    if (reference.config.skipped.contains(function.name()) && options.functions.empty())
      function.set_skip_reason("the config file says so");
    reference.functions.push_back(std::move(function));
  }
  if (reference.functions.empty())
    return Invalid(options.path,
                   " has no public function at its top level; give the file that defines those it "
                   "imports, or name a private one with --function");
  return reference;
}

absl::Status Reference::Start(const RunLimits& limits) {
  std::vector<std::string> driven;
  for (const v1::ReferenceFunction& function : functions) {
    if (function.skip_reason().empty()) driven.push_back(ToJson(function));
  }
  if (driven.empty()) return absl::OkStatus();
  // A fixed seed gives sets one order in every process.
  std::vector<std::string> words = {"env", "PYTHONHASHSEED=0",    options.python, "-B",
                                    "-c",  std::string(kHarness), options.path};
  side = std::make_unique<Side>(std::move(words), Cat("[", absl::StrJoin(driven, ","), "]\n"), true,
                                limits);
  ASSIGN_OR_RETURN(const Outcome outcome,
                   Annotate(side->Probe(), Cat(options.python, " (--python)")));
  if (!outcome.fatal()) return absl::OkStatus();
  return Invalid(options.python, " (--python) cannot import ", options.path, ": ",
                 outcome.text.substr(outcome.text.rfind('\n') + 1));
}

}  // namespace tercet::cli
