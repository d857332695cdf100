#include "client/lib/port/checking/port_runner.h"

#include <optional>
#include <string_view>
#include <utility>

#include "base/status.h"

namespace tercet::port {
namespace {

// "ValueError" for "ValueError: bad".
std::string_view ClassOfError(std::string_view error) { return error.substr(0, error.find(':')); }

// If both returned, it says kMatch, and the values are still to be compared.
CaseResult::Kind ClassifyOutcomes(const CaseResult& result, bool compare_errors) {
  const Outcome& actual = result.actual;
  if (result.is_unwritten()) return CaseResult::kNotCompared;
  if (actual.kind == Outcome::kPanic) return CaseResult::kPanic;
  if (actual.kind == Outcome::kCrash) return CaseResult::kCrash;
  if (actual.kind == Outcome::kHang) return CaseResult::kHang;
  if (actual.kind == Outcome::kMemory) return CaseResult::kMemory;
  if (!actual.answered()) return CaseResult::kProtocol;
  if (result.expected.kind == Outcome::kRaised) {
    if (actual.kind != Outcome::kRaised) return CaseResult::kReferenceFailed;
    return compare_errors && ClassOfError(actual.text) != ClassOfError(result.expected.text)
               ? CaseResult::kErrorClass
               : CaseResult::kBothFailed;
  }
  return actual.kind == Outcome::kRaised ? CaseResult::kPortFailed : CaseResult::kMatch;
}

// Two values for the server to compare: a case's results, or its arguments after the call.
struct Comparison {
  CaseResult* result;
  bool of_args;
};

void ApplyVerdict(const Comparison& comparison, const v1::VerifyResult& reply) {
  CaseResult& result = *comparison.result;
  if (result.differs()) return;
  if (reply.tolerated_count() > 0) result.kind = CaseResult::kTolerated;
  if (reply.verdict() == v1::VERDICT_SAME) return;
  result.kind = reply.has_error()
                    ? CaseResult::kProtocol
                    : (comparison.of_args ? CaseResult::kMutation : CaseResult::kValue);
  const v1::Mismatch& mismatch = reply.first_mismatch();
  result.path = mismatch.place();
  result.reason = reply.has_error() ? reply.error().message() : mismatch.reason();
  result.key_order_differs = mismatch.key_order_differs();
  result.expected_at_path = mismatch.expected();
  result.actual_at_path = mismatch.actual();
}

}  // namespace

absl::Status PortRunner::RunAndCompare(const std::string& function, v1::VerifyOptions options,
                                       std::vector<CaseResult>& results, const StopCondition& stop,
                                       bool one_at_a_time) {
  std::vector<std::string_view> cases;
  for (const CaseResult& result : results) {
    if (result.expected.answered()) cases.emplace_back(result.args);
  }
  ASSIGN_OR_RETURN(std::vector<Outcome> outcomes, pool_->Run(function, cases, stop, one_at_a_time));
  if (!outcomes.empty() && !pool_->has_answered() && !std::exchange(probed_, true))
    RETURN_IF_ERROR(Annotate(pool_->Probe().status(), "the port"));
  for (size_t i = 0, next = 0; i < results.size(); ++i) {
    if (!results[i].expected.answered()) continue;
    if (next == outcomes.size()) {
      results.resize(i);
      break;
    }
    results[i].actual = std::move(outcomes[next++]);
    results[i].kind = ClassifyOutcomes(results[i], options_.compare_errors);
    // A module's reply leaves out arguments that have not changed. A command's may never have them.
    if (!options_.module.empty() && results[i].actual.args_after.empty() &&
        !results[i].expected.args_after.empty())
      results[i].actual.args_after = results[i].args;
  }
  options.set_python_values(true);
  RETURN_IF_ERROR(CompareValues(options, results));
  // Printing to standard output breaks the protocol. It is checked last, so that it does not hide a
  // difference in the values.
  for (CaseResult& result : results) {
    if (!result.differs() && !result.actual.printed.empty()) result.kind = CaseResult::kProtocol;
  }
  return absl::OkStatus();
}

absl::Status PortRunner::CompareValues(const v1::VerifyOptions& options,
                                       std::vector<CaseResult>& results) {
  std::vector<Comparison> comparisons;
  for (CaseResult& result : results) {
    if (result.kind != CaseResult::kMatch) continue;
    comparisons.push_back({&result, false});
    if (!result.actual.args_after.empty()) comparisons.push_back({&result, true});
  }
  if (comparisons.empty()) return absl::OkStatus();
  size_t sent = 0;
  const auto next = [&]() -> std::optional<v1::VerifyCase> {
    if (sent == comparisons.size()) return std::nullopt;
    const auto& [result, of_args] = comparisons[sent++];
    // The reference leaves out arguments that have not changed.
    const std::string& args =
        result->expected.args_after.empty() ? result->args : result->expected.args_after;
    v1::VerifyCase values;
    values.mutable_expected()->set_json(of_args ? args : result->expected.text);
    values.mutable_actual()->set_json(of_args ? result->actual.args_after : result->actual.text);
    return values;
  };
  size_t received = 0;
  return client_.Verify(options, next, [&](const v1::VerifyResult& reply) {
    if (received == 0) execution_ = reply.execution();
    ApplyVerdict(comparisons[received++], reply);
  });
}

}  // namespace tercet::port
