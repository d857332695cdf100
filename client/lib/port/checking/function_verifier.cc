#include "client/lib/port/checking/function_verifier.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/json.h"
#include "base/status.h"
#include "client/lib/port/process/failure_budget.h"
#include "client/lib/port/reference/case_stream.h"
#include "client/lib/port/report/report_builder.h"

namespace tercet::port {
namespace {

constexpr size_t kMaxFindings = 5;
constexpr size_t kMaxExtraBytes = 150;
constexpr size_t kMaxShrunk = 24;  // Of a function's differences. Many shrink to the same finding.
// Limits on shrinking one finding. None is a time, so that a slow machine gets the same result.
constexpr int kMaxShrinkRounds = 600;
constexpr int kMaxShrinkCasesOverLimit = 8;
constexpr size_t kMaxShrinkBytes = 16 << 20;
constexpr int kCandidatesAtOnce = 96;
// After a step, the next one is usually among the first few candidates, and the rest are wasted.
constexpr int kCandidatesAfterStep = 12;

// Whether the reference did `again` what it did in `first`, as far as that finding depends on it.
bool HaveSameAnswer(const Outcome& again, const CaseResult& first) {
  const Outcome& before = first.expected;
  return again.kind == before.kind &&
         (again.kind == Outcome::kRaised || again.text == before.text) &&
         (first.kind != CaseResult::kMutation || again.args_after == before.args_after);
}

// The differences to shrink, of those given smallest first. The kinds take turns, as do valid and
// invalid inputs, so that a rare sort is not crowded out.
std::vector<Finding> MostTelling(std::vector<Finding> all) {
  if (all.size() <= kMaxFindings) return all;
  std::map<std::pair<CaseResult::Kind, bool>, int> seen;
  std::multimap<int, Finding> by_turn;
  for (Finding& finding : all) {
    const int turn = seen[{finding.result.kind, finding.result.expected.accepted()}]++;
    by_turn.emplace(turn, std::move(finding));
  }
  all.clear();
  for (auto& [turn, finding] : by_turn) {
    if (all.size() < kMaxShrunk) all.push_back(std::move(finding));
  }
  return all;
}

bool AreAlike(const Finding& a, const Finding& b) {
  return a.result.kind == b.result.kind && a.cause == b.cause &&
         a.result.group() == b.result.group();
}

}  // namespace

FunctionVerifier::FunctionVerifier(Reference& reference, const DrivenFunction& function,
                                   PortRunner& port, Client& client,
                                   const v1::VerifyOptions& options)
    : reference_(reference),
      function_(function),
      port_(port),
      client_(client),
      options_(reference.config().OptionsFor(function.name(), options)),
      operations_(function.description.uses().begin(), function.description.uses().end()) {
  const auto& names = function.description.types(function.description.arguments()).keys();
  report_ = {
      .name = function.name(), .parameters = {names.begin(), names.end()}, .notes = function.notes};
}

absl::StatusOr<std::vector<CaseResult>> FunctionVerifier::RunOnBoth(std::vector<std::string> cases,
                                                                    const StopCondition& stop,
                                                                    bool one_at_a_time) {
  const auto over_limit = [](std::string_view /*args*/, const Outcome& outcome) {
    return outcome.over_limit();
  };
  // Here tracing gives only a case's group, and a function with no plan has none.
  ASSIGN_OR_RETURN(std::vector<CaseResult> results,
                   function_.plan.empty()
                       ? reference_.RunUntraced(function_.name(), std::move(cases), over_limit)
                       : reference_.Run(function_.name(), std::move(cases), over_limit));
  RETURN_IF_ERROR(port_.RunAndCompare(function_.name(), options_, results, stop, one_at_a_time));
  return results;
}

absl::StatusOr<v1::ShrinkInputResponse> FunctionVerifier::SimplerCases(const std::string& args,
                                                                       int64_t position,
                                                                       int count) {
  v1::ShrinkInputRequest request;
  *request.mutable_module() = *function_.module;
  request.set_function(function_.name_in_module);
  request.set_args(args);
  request.set_position(position);
  request.set_count(count);
  return client_.ShrinkInput(std::move(request));
}

// Takes any simpler case with the same kind of difference, even if its likely cause is another. The
// cause is still only a guess, and keeping to it would report one bug under several causes.
absl::StatusOr<Finding> FunctionVerifier::Shrink(Finding finding) {
  const auto fatal = [](std::string_view /*args*/, const Outcome& outcome) {
    return outcome.fatal();
  };
  absl::flat_hash_set<std::string> over_limit_cases;
  int64_t position = 0;
  size_t bytes = 0;
  bool changed = false;
  int count = kCandidatesAtOnce;
  for (int round = 0; round < kMaxShrinkRounds &&
                      over_limit_cases.size() < kMaxShrinkCasesOverLimit &&
                      bytes < kMaxShrinkBytes;) {
    ASSIGN_OR_RETURN(const v1::ShrinkInputResponse proposed,
                     SimplerCases(finding.result.args, position, count));
    bytes += proposed.ByteSizeLong();
    std::vector<std::string> cases;
    for (const v1::ShrinkCandidate& candidate : proposed.candidates())
      cases.push_back(candidate.args());
    ASSIGN_OR_RETURN(std::vector<CaseResult> results,
                     RunOnBoth(std::move(cases), fatal, finding.result.actual.fatal()));
    if (!results.empty() &&
        (results.back().expected.over_limit() || results.back().actual.over_limit()))
      over_limit_cases.insert(results.back().args);
    const auto found = std::ranges::find_if(results, [&](const CaseResult& result) {
      // It keeps off the paths of earlier findings, or every bug would shrink to the simplest one.
      const auto same_path = [&](const Finding& earlier) {
        return result.group() != 0 && earlier.result.group() == result.group();
      };
      const bool as_valid =
          result.group() == 0 || result.expected.accepted() == finding.result.expected.accepted();
      return result.kind == finding.result.kind && as_valid &&
             std::ranges::none_of(report_.findings, same_path);
    });
    const int next = static_cast<int>(found - results.begin());
    position = next < proposed.candidates_size() ? proposed.candidates(next).position()
                                                 : proposed.next_position();
    // A short try that fails counts as part of the round after it.
    if (found != results.end() || count == kCandidatesAtOnce) ++round;
    count = found != results.end() ? kCandidatesAfterStep : kCandidatesAtOnce;
    if (found != results.end()) {
      finding.result = std::move(*found);
      changed = position > 0;
    } else if (position == 0 && !std::exchange(changed, false)) {
      break;  // No candidate of a whole pass keeps the difference.
    }
  }
  return finding;
}

absl::Status FunctionVerifier::FindCause(Finding& finding) {
  finding.cause.clear();
  for (const auto& [cause, trigger] : Suspects(finding.result, operations_)) {
    if (trigger != Trigger::kNone) {
      const std::string other = Without(trigger, finding.result.args);
      if (other.empty() || !SimplerCases(other, 0, 0).ok()) continue;
      ASSIGN_OR_RETURN(const std::vector<CaseResult> results, RunOnBoth({other}, NeverStop));
      // That both refuse it bears out a guess from the function's own code, but is too little
      // alone.
      const bool refused = results[0].kind == CaseResult::kBothFailed && results[0].group() == 0;
      if (!results[0].agrees() && !refused) continue;
    }
    finding.cause = cause;
    break;
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> FunctionVerifier::IsRepeatable(const CaseResult& result) {
  // These are the port's faults, whatever the reference gives.
  if (result.kind >= CaseResult::kProtocol) return true;
  if (!unrepeatable_reason_.empty()) return false;
  ASSIGN_OR_RETURN(
      const std::vector<CaseResult> again,
      reference_.RunUntraced(function_.name(), std::vector(8, result.args), NeverStop));
  return std::ranges::all_of(
      again, [&](const CaseResult& other) { return HaveSameAnswer(other.expected, result); });
}

absl::StatusOr<bool> FunctionVerifier::IsSameInNewProcesses(const CaseResult& result) {
  // Starting a process is slow, so only a function's first finding is put to the whole test.
  const int processes = result.group() == 0 ? 0 : report_.findings.empty() ? 8 : 1;
  for (int i = 0; i < processes; ++i) {
    reference_.Restart();
    ASSIGN_OR_RETURN(const std::vector<CaseResult> again,
                     reference_.RunUntraced(function_.name(), {result.args}, NeverStop));
    if (!HaveSameAnswer(again[0].expected, result)) return false;
  }
  return true;
}

absl::Status FunctionVerifier::AddFinding(const Finding& finding) {
  std::vector<Finding>& all = report_.findings;
  const auto is_known = [&](const Finding& one) {
    return std::ranges::any_of(all, [&](const Finding& other) {
      // A long case takes a path of its own for its length alone.
      const bool too_long = one.result.group() != 0 && one.result.kind == other.result.kind &&
                            one.result.args.size() > other.result.args.size() + kMaxExtraBytes;
      return AreAlike(one, other) || one.result.args == other.result.args || too_long;
    });
  };
  if (all.size() == kMaxFindings || is_known(finding)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool repeatable, IsRepeatable(finding.result));
  const auto blame_reference = [&](const std::string& args) {
    if (unrepeatable_reason_.empty())
      unrepeatable_reason_ =
          Cat("the reference gives different results for ", report_.CallText(args, 100),
              ", so it depends on state, time or chance");
    return absl::OkStatus();
  };
  if (!repeatable) return blame_reference(finding.result.args);
  const bool can_shrink =
      port_.pool().has_answered() && !finding.result.actual.text.ends_with(kAfterOtherCases);
  ASSIGN_OR_RETURN(Finding small, can_shrink ? Shrink(finding) : finding);
  RETURN_IF_ERROR(FindCause(small));
  if (is_known(small)) return absl::OkStatus();
  if (small.result.actual.answered()) {
    ASSIGN_OR_RETURN(const bool still_repeatable, IsRepeatable(small.result));
    ASSIGN_OR_RETURN(const bool steady, IsSameInNewProcesses(small.result));
    if (!still_repeatable || !steady) return blame_reference(small.result.args);
    reference_.Restart();
    port_.Restart();
    ASSIGN_OR_RETURN(const std::vector<CaseResult> alone,
                     RunOnBoth({small.result.args}, NeverStop));
    if (!alone[0].differs()) {
      if (!HaveSameAnswer(alone[0].expected, small.result))
        return blame_reference(small.result.args);
      small.cause = "state or chance: a new process of the port gets this case right";
    }
  }
  if (!is_known(small)) all.push_back(std::move(small));
  return absl::OkStatus();
}

absl::Status FunctionVerifier::ShowFindings() {
  for (Finding& finding : report_.findings) {
    ASSIGN_OR_RETURN(finding.calls, reference_.Show(function_, finding.result.args));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Finding>> FunctionVerifier::RunSaved(
    const std::vector<std::string>& saved) {
  std::vector<Finding> findings;
  FailureBudget budget = FailureBudget::ForPort();
  const StopCondition stop = std::bind_front(&FailureBudget::Charge, &budget);
  for (const std::string& args : saved) {
    const absl::Status fits = SimplerCases(args, 0, 0).status();
    if (absl::IsOutOfRange(fits) || budget.exhausted()) continue;
    RETURN_IF_ERROR(fits);
    ASSIGN_OR_RETURN(const std::vector<CaseResult> results, RunOnBoth({args}, stop));
    if (results[0].differs())
      findings.push_back({results[0], std::string(LikelyCause(results[0], operations_))});
  }
  return findings;
}

absl::StatusOr<FunctionReport> FunctionVerifier::RunGenerated(const std::vector<std::string>& saved,
                                                              Observer& observer) && {
  ASSIGN_OR_RETURN(const std::vector<Finding> regressions, RunSaved(saved));
  CaseStream stream(reference_, function_, client_);
  ReportBuilder builder(report_, operations_);
  FailureBudget budget = FailureBudget::ForPort();
  const StopCondition stop = std::bind_front(&FailureBudget::Charge, &budget);
  while (!budget.exhausted()) {
    observer.OnProgress(function_.name(), report_.cases, stream.total());
    ASSIGN_OR_RETURN(std::vector<CaseResult> results, stream.Next());
    if (results.empty()) break;
    RETURN_IF_ERROR(port_.RunAndCompare(function_.name(), options_, results, stop));
    builder.Add(std::move(results));
  }
  report_.coverage = stream.corpus().coverage();
  RETURN_IF_ERROR(reference_.SaveCorpus(function_, stream.corpus()));
  for (const Finding& finding : MostTelling(builder.SmallestDifferences()))
    RETURN_IF_ERROR(AddFinding(finding));
  for (const Finding& finding : regressions) RETURN_IF_ERROR(AddFinding(finding));
  SortSmallestFirst(report_.findings);
  RETURN_IF_ERROR(ShowFindings());
  if (!stream.NarrowingNote().empty()) report_.notes.push_back(stream.NarrowingNote());
  if (budget.exhausted()) {
    builder.Finish(budget.StopReason());
  } else {
    builder.Finish(unrepeatable_reason_.empty() ? stream.StopReason() : unrepeatable_reason_);
  }
  return std::move(report_);
}

absl::StatusOr<FunctionReport> FunctionVerifier::RunOne(const std::string& args) && {
  const absl::StatusOr<JsonDocument> document = Annotate(JsonDocument::Parse(args), "--args");
  RETURN_IF_ERROR(document.status());
  if (document->root().type() != JsonType::kArray ||
      document->root().Elements().size() != report_.parameters.size())
    return Invalid("--args must be an array with one value for each of the ",
                   report_.parameters.size(), " parameters of ", report_.name);
  std::string line = args;
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  ASSIGN_OR_RETURN(std::vector<CaseResult> results, RunOnBoth({line}, NeverStop));
  ReportBuilder builder(report_, operations_);
  builder.Add(std::move(results));
  report_.findings = builder.SmallestDifferences();
  for (Finding& finding : report_.findings) RETURN_IF_ERROR(FindCause(finding));
  RETURN_IF_ERROR(ShowFindings());
  builder.Finish("");
  return std::move(report_);
}

}  // namespace tercet::port
