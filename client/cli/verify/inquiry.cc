#include "client/cli/verify/inquiry.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/status.h"
#include "client/cli/output/progress.h"
#include "client/cli/verify/case_stream.h"
#include "client/cli/verify/patience.h"
#include "client/cli/verify/report.h"

namespace tercet::cli {
namespace {

constexpr size_t kMaxFindings = 5;
// What shrinking one finding may take. They are counts, so that a slow machine finds the same.
constexpr int kShrinkRounds = 600;
constexpr int kShrinkStalls = 8;
constexpr size_t kShrinkBytes = 16 << 20;
constexpr int kCandidatesAtOnce = 96;

bool Never(std::string_view /*args*/, const Outcome& /*outcome*/) { return false; }

bool IsSameSort(const Finding& a, const Finding& b) {
  return a.trial.result == b.trial.result && a.cause == b.cause;
}

}  // namespace

Inquiry::Inquiry(Reference& reference, const v1::ReferenceFunction& function, Port& port,
                 Client& client, const v1::VerifyOptions& options)
    : reference_(reference),
      function_(function),
      port_(port),
      client_(client),
      options_(reference.config.OptionsFor(function.name(), options)),
      uses_(function.uses().begin(), function.uses().end()) {
  const auto& names = function.types(function.arguments()).keys();
  report_ = {.name = function.name(), .parameters = {names.begin(), names.end()}};
}

absl::StatusOr<std::vector<Trial>> Inquiry::Try(std::vector<std::string> cases,
                                                const Side::Enough& enough, bool singly) {
  const auto stalled = [](std::string_view /*args*/, const Outcome& outcome) {
    return outcome.stalled();
  };
  ASSIGN_OR_RETURN(std::vector<Trial> trials,
                   RunReference(reference_, function_.name(), std::move(cases), stalled));
  RETURN_IF_ERROR(port_.Judge(function_.name(), options_, trials, enough, singly));
  return trials;
}

absl::StatusOr<v1::ShrinkInputResponse> Inquiry::Propose(const std::string& args, int64_t position,
                                                         int count) {
  v1::ShrinkInputRequest request;
  *request.mutable_module() = reference_.module;
  request.set_function(function_.name());
  request.set_args(args);
  request.set_position(position);
  request.set_count(count);
  return client_.ShrinkInput(std::move(request));
}

// It pays no heed to the cause, which is only a guess: holding on to one would make a second
// finding out of any bug.
absl::StatusOr<Finding> Inquiry::Shrink(Finding finding) {
  const auto fatal = [](std::string_view /*args*/, const Outcome& outcome) {
    return outcome.fatal();
  };
  absl::flat_hash_set<std::string> stalls;
  int64_t position = 0;
  size_t bytes = 0;
  bool changed = false;
  for (int round = 0;
       round < kShrinkRounds && stalls.size() < kShrinkStalls && bytes < kShrinkBytes; ++round) {
    ASSIGN_OR_RETURN(const v1::ShrinkInputResponse proposed,
                     Propose(finding.trial.args, position, kCandidatesAtOnce));
    bytes += proposed.ByteSizeLong();
    std::vector<std::string> cases;
    for (const v1::ShrinkCandidate& candidate : proposed.candidates())
      cases.push_back(candidate.args());
    ASSIGN_OR_RETURN(std::vector<Trial> trials,
                     Try(std::move(cases), fatal, finding.trial.actual.fatal()));
    if (!trials.empty() && (trials.back().expected.stalled() || trials.back().actual.stalled()))
      stalls.insert(trials.back().args);
    const auto found = std::ranges::find(trials, finding.trial.result, &Trial::result);
    const int next = static_cast<int>(found - trials.begin());
    position = next < proposed.candidates_size() ? proposed.candidates(next).position()
                                                 : proposed.next_position();
    if (found != trials.end()) {
      finding.trial = std::move(*found);
      changed = position > 0;
    } else if (position == 0 && !std::exchange(changed, false)) {
      break;  // A whole pass has found nothing.
    }
  }
  finding.cause = LikelyCause(finding.trial, uses_);
  return finding;
}

absl::StatusOr<bool> Inquiry::IsRepeatable(const Trial& trial) {
  if (trial.result >= Trial::kProtocol)
    return true;  // The port's fault, whatever the reference gives.
  if (!unrepeatable_.empty()) return false;
  ASSIGN_OR_RETURN(const std::vector<Trial> again,
                   RunReference(reference_, function_.name(), std::vector(8, trial.args), Never));
  return std::ranges::all_of(again, [&](const Trial& other) {
    return other.expected.kind == trial.expected.kind &&
           (other.expected.kind == Outcome::kRaised || other.expected.text == trial.expected.text);
  });
}

absl::Status Inquiry::Report(const Finding& finding) {
  std::vector<Finding>& all = report_.findings;
  const auto is_known = [&](const Finding& one) {
    return std::ranges::any_of(all, [&](const Finding& other) {
      return IsSameSort(one, other) || one.trial.args == other.trial.args;
    });
  };
  if (all.size() == kMaxFindings || is_known(finding)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool repeatable, IsRepeatable(finding.trial));
  if (!repeatable) {
    if (unrepeatable_.empty())
      unrepeatable_ = Cat("the reference gives different results for ",
                          CallText(report_, finding.trial.args, 100),
                          ", so it depends on state, time or chance");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(Finding small, port_.side().has_answered() ? Shrink(finding) : finding);
  if (small.trial.actual.answered() && !is_known(small)) {
    port_.Restart();
    ASSIGN_OR_RETURN(const std::vector<Trial> alone, Try({small.trial.args}, Never));
    if (!alone[0].differs())
      small.cause = "state or chance: a new process of the port gets this case right";
  }
  if (!is_known(small)) all.push_back(std::move(small));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Finding>> Inquiry::TrySaved(const std::vector<std::string>& saved) {
  std::vector<Finding> findings;
  Patience patience(kPortStalls);
  const Side::Enough enough = std::bind_front(&Patience::Add, &patience);
  for (const std::string& args : saved) {
    const absl::Status fits = Propose(args, 0, 0).status();
    if (absl::IsOutOfRange(fits) || patience.exhausted()) continue;
    RETURN_IF_ERROR(fits);
    ASSIGN_OR_RETURN(const std::vector<Trial> trials, Try({args}, enough));
    if (trials[0].differs())
      findings.push_back({trials[0], std::string(LikelyCause(trials[0], uses_))});
  }
  return findings;
}

absl::StatusOr<FunctionReport> Inquiry::Explore(const std::vector<std::string>& saved) && {
  ASSIGN_OR_RETURN(const std::vector<Finding> old, TrySaved(saved));
  CaseStream stream(reference_, function_, client_);
  Tally tally(report_, uses_);
  Patience patience(kPortStalls);
  const Side::Enough enough = std::bind_front(&Patience::Add, &patience);
  const std::string verb = Cat(function_.name(), ":");
  for (Progress progress(verb, "case"); !patience.exhausted();
       progress.Show(report_.cases, stream.total())) {
    ASSIGN_OR_RETURN(std::vector<Trial> trials, stream.Next());
    if (trials.empty()) break;
    RETURN_IF_ERROR(port_.Judge(function_.name(), options_, trials, enough));
    tally.Add(std::move(trials));
  }
  for (const Finding& finding : tally.Disagreements()) RETURN_IF_ERROR(Report(finding));
  for (const Finding& finding : old) RETURN_IF_ERROR(Report(finding));
  SortSmallestFirst(report_.findings);
  if (!stream.Narrowing().empty()) report_.notes.push_back(stream.Narrowing());
  if (patience.exhausted()) {
    tally.Conclude(patience.StopReason("port"));
  } else {
    tally.Conclude(unrepeatable_.empty() ? stream.StopReason() : unrepeatable_);
  }
  return std::move(report_);
}

absl::StatusOr<FunctionReport> Inquiry::Check(const std::string& args) && {
  const absl::StatusOr<JsonDocument> document = Annotate(JsonDocument::Parse(args), "--args");
  RETURN_IF_ERROR(document.status());
  if (document->root().type() != JsonType::kArray ||
      document->root().Elements().size() != report_.parameters.size())
    return Invalid("--args must be an array with one value for each of the ",
                   report_.parameters.size(), " parameters of ", report_.name);
  std::string line = args;
  std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  ASSIGN_OR_RETURN(std::vector<Trial> trials, Try({line}, Never));
  Tally tally(report_, uses_);
  tally.Add(std::move(trials));
  report_.findings = tally.Disagreements();
  tally.Conclude("");
  return std::move(report_);
}

}  // namespace tercet::cli
