#include "client/lib/port/reference/reference.h"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <utility>

#include "base/json.h"
#include "base/json_writer.h"
#include "base/status.h"
#include "client/lib/port/process/port_command.h"

namespace tercet::port {

absl::StatusOr<Reference> Reference::Open(const ReferenceOptions& options, const PortOptions& port,
                                          const RunLimits& limits, Client& client) {
  Reference reference;
  reference.options_ = options;
  ASSIGN_OR_RETURN(reference.config_, ConfigOf(options));
  if (std::error_code error; std::filesystem::exists(options.corpus, error)) {
    ASSIGN_OR_RETURN(reference.corpus_, ReadCaseFile(options.corpus, "a case of the corpus"));
  }
  ASSIGN_OR_RETURN(reference.runner_,
                   PythonRunner::Create(options, port, reference.config_, limits));
  ASSIGN_OR_RETURN(reference.description_,
                   Describe(options, {port.module, AnnouncedFunctions(port, limits)},
                            reference.config_, *reference.runner_, client));
  reference.functions_left_ =
      std::ranges::count(reference.functions(), false, &DrivenFunction::skipped);
  if (reference.functions_left_ > 0) {
    ASSIGN_OR_RETURN(reference.pool_,
                     reference.runner_->Serve(PythonRunner::kReference, reference.functions()));
  }
  return reference;
}

void Reference::Restart() {
  if (std::exchange(has_run_, false)) pool_->Restart();
}

absl::StatusOr<std::vector<std::string>> Reference::Show(const DrivenFunction& function,
                                                         const std::string& args) {
  std::vector<std::string> lines;
  if (function.plan.empty()) return lines;
  ASSIGN_OR_RETURN(
      const std::vector<CaseResult> shown,
      Run("<show>", {Cat("[", JsonString(function.name()), ",", args, "]")}, NeverStop));
  // Arguments from --args may have any shape, and then cannot be shown.
  if (shown[0].expected.kind != Outcome::kReturned) return lines;
  ASSIGN_OR_RETURN(const JsonDocument document, JsonDocument::Parse(shown[0].expected.text));
  for (const Json* line : document.root().Elements()) lines.push_back(line->String());
  return lines;
}

double Reference::TakeSeconds() {
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - opened_;
  return (options_.seconds - spent.count()) /
         static_cast<double>(std::max<int64_t>(functions_left_--, 1));
}

absl::Status Reference::SaveCorpus(const DrivenFunction& function, const Corpus& corpus) {
  earlier_values_.Add(function, corpus);
  if (options_.corpus.empty()) return absl::OkStatus();
  corpus_[function.name()] = corpus.cases();
  return WriteCaseFile(options_.corpus, corpus_);
}

absl::StatusOr<std::vector<CaseResult>> Reference::Run(const std::string& function,
                                                       std::vector<std::string> cases,
                                                       const StopCondition& stop) {
  has_run_ = true;
  const std::vector<std::string_view> views(cases.begin(), cases.end());
  ASSIGN_OR_RETURN(std::vector<Outcome> outcomes, pool_->Run(function, views, stop));
  std::vector<CaseResult> results;
  results.reserve(outcomes.size());
  for (size_t i = 0; i < outcomes.size(); ++i)
    results.push_back({std::move(cases[i]), std::move(outcomes[i])});
  return results;
}

}  // namespace tercet::port
