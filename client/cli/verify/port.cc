#include "client/cli/verify/port.h"

#include <utility>

#include "base/status.h"

namespace tercet::cli {
namespace {

// Two results count as a match until they have been compared.
Trial::Result Screen(const Trial& trial) {
  const Outcome& actual = trial.actual;
  if (actual.kind == Outcome::kCrash) return Trial::kCrash;
  if (actual.kind == Outcome::kHang) return Trial::kHang;
  if (actual.kind == Outcome::kMemory) return Trial::kMemory;
  if (!actual.answered()) return Trial::kProtocol;
  if (trial.expected.kind == Outcome::kRaised)
    return actual.kind == Outcome::kRaised ? Trial::kBothFailed : Trial::kReferenceFailed;
  return actual.kind == Outcome::kRaised ? Trial::kPortFailed : Trial::kMatch;
}

struct Pair {
  Trial* trial;
  bool of_args;
};

void Take(const Pair& pair, const v1::VerifyResult& result) {
  Trial& trial = *pair.trial;
  if (trial.differs()) return;
  if (result.tolerated_count() > 0) trial.result = Trial::kTolerated;
  if (result.verdict() == v1::VERDICT_SAME) return;
  trial.result =
      result.has_error() ? Trial::kProtocol : (pair.of_args ? Trial::kMutation : Trial::kValue);
  const v1::Mismatch& mismatch = result.first_mismatch();
  trial.path = mismatch.place();
  trial.reason = result.has_error() ? result.error().message() : mismatch.reason();
  trial.expected_there = mismatch.expected();
  trial.actual_there = mismatch.actual();
}

}  // namespace

absl::Status Port::Judge(const std::string& function, v1::VerifyOptions options,
                         std::vector<Trial>& trials, const Side::Enough& enough, bool singly) {
  std::vector<std::string_view> cases;
  for (const Trial& trial : trials) {
    if (trial.expected.answered()) cases.emplace_back(trial.args);
  }
  ASSIGN_OR_RETURN(std::vector<Outcome> outcomes, side_.Run(function, cases, enough, singly));
  if (!outcomes.empty() && !side_.has_answered() && !std::exchange(probed_, true))
    RETURN_IF_ERROR(Annotate(side_.Probe().status(), "the port"));
  for (size_t i = 0, next = 0; i < trials.size(); ++i) {
    if (!trials[i].expected.answered()) continue;
    if (next == outcomes.size()) {
      trials.resize(i);
      break;
    }
    trials[i].actual = std::move(outcomes[next++]);
    trials[i].result = Screen(trials[i]);
  }
  options.set_python_values(true);
  RETURN_IF_ERROR(Compare(options, trials));
  // Stray output comes last, so that it hides no difference.
  for (Trial& trial : trials) {
    if (!trial.differs() && !trial.actual.stray.empty()) trial.result = Trial::kProtocol;
  }
  return absl::OkStatus();
}

absl::Status Port::Compare(const v1::VerifyOptions& options, std::vector<Trial>& trials) {
  std::vector<Pair> pairs;
  for (Trial& trial : trials) {
    if (trial.result != Trial::kMatch) continue;
    pairs.push_back({&trial, false});
    if (!trial.actual.args_after.empty()) pairs.push_back({&trial, true});
  }
  if (pairs.empty()) return absl::OkStatus();
  size_t sent = 0;
  const auto next = [&]() -> std::optional<v1::VerifyCase> {
    if (sent == pairs.size()) return std::nullopt;
    const auto& [trial, of_args] = pairs[sent++];
    // The reference leaves out arguments that have not changed.
    const std::string& args =
        trial->expected.args_after.empty() ? trial->args : trial->expected.args_after;
    v1::VerifyCase pair;
    pair.mutable_expected()->set_json(of_args ? args : trial->expected.text);
    pair.mutable_actual()->set_json(of_args ? trial->actual.args_after : trial->actual.text);
    return pair;
  };
  size_t received = 0;
  return client_.Verify(options, next, [&](const v1::VerifyResult& result) {
    if (received == 0) execution_ = result.execution();
    Take(pairs[received++], result);
  });
}

}  // namespace tercet::cli
