#include "client/lib/port/reference/reference.h"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "client/lib/files/source_file.h"
#include "client/lib/port/reference/python_runner.h"

namespace tercet::port {

absl::StatusOr<Reference> Reference::Open(const ReferenceOptions& options, Client& client) {
  Reference reference;
  reference.options_ = options;
  std::error_code error;
  if (std::filesystem::is_directory(options.path, error))
    return Invalid(
        options.path,
        " is a folder; give the file that defines the functions, which `tercet api` shows");
  // Python reads the file again, so it cannot be standard input.
  ASSIGN_OR_RETURN(*reference.module_.mutable_source(),
                   files::ReadSource(options.path == "-" ? "./-" : options.path));
  const std::string beside = std::filesystem::path(options.path).replace_extension(".tercet.toml");
  if (!options.config.empty() || std::filesystem::exists(beside, error)) {
    ASSIGN_OR_RETURN(reference.config_,
                     ReadConfig(options.config.empty() ? beside : options.config));
  }
  reference.module_.mutable_bounds()->Add(reference.config_.bounds.begin(),
                                          reference.config_.bounds.end());
  if (options.int_bits != 0) reference.module_.add_bounds()->set_int_bits(options.int_bits);
  v1::DescribeFunctionsRequest request;
  *request.mutable_module() = reference.module_;
  request.mutable_functions()->Add(options.functions.begin(), options.functions.end());
  absl::StatusOr<v1::DescribeFunctionsResponse> response =
      client.DescribeFunctions(std::move(request));
  if (absl::IsUnavailable(response.status())) return response.status();
  RETURN_IF_ERROR(Annotate(response.status(), options.path));
  for (v1::ReferenceFunction& function : *response->mutable_functions()) {
    if (reference.config_.skipped.contains(function.name()) && options.functions.empty())
      function.set_skip_reason("the config file says so");
    reference.functions_.push_back(std::move(function));
  }
  if (reference.functions_.empty())
    return Invalid(options.path,
                   " has no public function at its top level; give the file that defines those it "
                   "imports, or name a private one with --function");
  return reference;
}

absl::Status Reference::Start(const RunLimits& limits) {
  const auto runs = [](const v1::ReferenceFunction& function) {
    return function.skip_reason().empty();
  };
  if (std::ranges::none_of(functions_, runs)) return absl::OkStatus();
  pool_ = std::make_unique<ProcessPool>(RunnerCommand(options_.python, options_.path),
                                        RunnerPreamble(functions_), /*is_reference=*/true, limits);
  ASSIGN_OR_RETURN(const Outcome outcome,
                   Annotate(pool_->Probe(), Cat(options_.python, " (--python)")));
  if (!outcome.fatal()) return absl::OkStatus();
  // The last line of a traceback names the exception.
  return Invalid(options_.python, " (--python) cannot import ", options_.path, ": ",
                 outcome.text.substr(outcome.text.rfind('\n') + 1));
}

absl::StatusOr<std::vector<CaseResult>> Reference::Run(const std::string& function,
                                                       std::vector<std::string> cases,
                                                       const StopCondition& stop) {
  const std::vector<std::string_view> views(cases.begin(), cases.end());
  ASSIGN_OR_RETURN(std::vector<Outcome> outcomes, pool_->Run(function, views, stop));
  std::vector<CaseResult> results;
  results.reserve(outcomes.size());
  for (size_t i = 0; i < outcomes.size(); ++i)
    results.push_back({std::move(cases[i]), std::move(outcomes[i])});
  return results;
}

}  // namespace tercet::port
