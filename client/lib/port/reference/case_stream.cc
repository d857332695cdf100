#include "client/lib/port/reference/case_stream.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/status.h"

namespace tercet::port {
namespace {

// Narrowing the inputs throws away the rest of a wave, so waves start small, and grow.
constexpr int kFirstWaveCases = 256;
constexpr size_t kMaxWaveCases = 8192;
constexpr size_t kMaxTimedWaveCases = 2048;  // The clock is read between waves.
constexpr size_t kWaveBytes = 32 << 20;
constexpr size_t kMaxResultBytes = 1 << 20;  // A larger result makes its case too costly.
constexpr int kMaxCostlyCases = 24;
// Within what one request may hold.
constexpr int kMaxExamples = 10'000;
constexpr size_t kMaxExampleBytes = 3 << 19;

// A function with few possible inputs needs each only once.
bool KeepIfFewAreDistinct(std::vector<std::string>& wave) {
  const std::set<std::string> distinct(wave.begin(), wave.end());
  if (distinct.size() * 32 > wave.size()) return false;
  wave.assign(distinct.begin(), distinct.end());
  return true;
}

}  // namespace

CaseStream::CaseStream(Reference& reference, const DrivenFunction& function, Client& client)
    : reference_(reference),
      function_(function),
      client_(client),
      total_(function.description.types(function.description.arguments()).items().empty()
                 ? 1
                 : reference.options().cases) {
  *request_.mutable_module() = *function.module;
  request_.set_function(function.name_in_module);
  request_.set_seed(reference.options().seed);
  request_.set_count(kFirstWaveCases);
  if (reference.options().seconds > 0)
    deadline_ = std::chrono::steady_clock::now() +
                std::chrono::duration_cast<std::chrono::steady_clock::duration>(
                    std::chrono::duration<double>(reference.TakeSeconds()));
  for (const std::string& text : function.texts) corpus_.AddText(text);
  *request_.mutable_constants() = corpus_.constants();
  if (!function.plan.empty()) {
    for (std::string& value : reference.earlier_values().All())
      request_.add_values(std::move(value));
  }
  reference.Restart();  // A process reports only what is new to it.
}

absl::StatusOr<std::vector<std::string>> CaseStream::FittingExamples() {
  v1::GenerateInputsRequest check = request_;
  check.set_count(1);
  absl::flat_hash_set<std::string_view> seen;
  size_t bytes = 0;
  for (const auto* cases : {&function_.examples, &reference_.CorpusOf(function_.name())}) {
    for (const std::string& args : *cases) {
      if (bytes + args.size() > kMaxExampleBytes || check.corpus_size() == kMaxExamples ||
          !seen.insert(args).second)
        continue;
      bytes += check.mutable_corpus()->Add()->assign(args).size();
    }
  }
  std::vector<std::string> fitting;
  if (check.corpus().empty()) return fitting;
  ASSIGN_OR_RETURN(const v1::GenerateInputsResponse response, client_.GenerateInputs(check));
  for (int i = 0; i < check.corpus_size(); ++i) {
    if (!std::ranges::binary_search(response.ignored(), i)) fitting.push_back(check.corpus(i));
  }
  return fitting;
}

void CaseStream::Guide(bool complete) {
  *request_.mutable_constants() = corpus_.constants();
  request_.clear_corpus();
  request_.clear_open_branches();
  // Once every branch has been reached, new cases find more than mutations.
  if (complete && examples_.empty() && function_.plan.empty()) return;
  for (std::string& args : corpus_.cases()) request_.add_corpus(std::move(args));
  for (v1::OpenBranch& branch : corpus_.NextOpenBranches())
    *request_.add_open_branches() = std::move(branch);
}

bool CaseStream::NarrowIfCostly(std::string_view args, const Outcome& outcome) {
  const bool costly = outcome.over_limit() || outcome.kind == Outcome::kExhausted ||
                      outcome.text.size() > kMaxResultBytes;
  if (!costly || request_.too_costly_size() == kMaxCostlyCases ||
      std::ranges::count(request_.too_costly(), args) > 0)
    return false;
  request_.add_too_costly(std::string(args));
  return request_.too_costly_size() % 2 == 0;  // The server narrows by pairs of cases.
}

absl::StatusOr<std::vector<CaseResult>> CaseStream::Next() {
  if (request_.first() >= total_ || budget_.exhausted() || IsTooSlow())
    return std::vector<CaseResult>();
  if (request_.first() == 0) {
    ASSIGN_OR_RETURN(examples_, FittingExamples());
  } else if (deadline_ && std::chrono::steady_clock::now() > *deadline_) {
    return std::vector<CaseResult>();
  }
  request_.set_count(
      static_cast<int>(std::min<int64_t>(request_.count(), total_ - request_.first())));
  ASSIGN_OR_RETURN(v1::GenerateInputsResponse response, client_.GenerateInputs(request_));
  narrowed_ = absl::StrJoin(response.narrowed(), ", ");
  auto& cases = *response.mutable_cases();
  const int64_t examples_left = std::ssize(examples_) - request_.first();
  for (int i = 0; i < std::min<int64_t>(examples_left, cases.size()); ++i)
    cases[i] = examples_[request_.first() + i];
  size_t bytes = 0;
  const auto stop = [&](std::string_view args, const Outcome& outcome) {
    bytes += args.size() + outcome.text.size();
    given_up_ += !function_.plan.empty() && outcome.kind == Outcome::kExhausted ? 1 : 0;
    ++cases_run_;
    const bool narrows = NarrowIfCostly(args, outcome);
    return budget_.Charge(args, outcome) || narrows || IsTooSlow() || bytes > 4 * kWaveBytes;
  };
  std::vector<std::string> wave(std::make_move_iterator(cases.begin()),
                                std::make_move_iterator(cases.end()));
  if (!function_.readable && request_.first() == 0 && KeepIfFewAreDistinct(wave))
    total_ = std::ssize(wave);
  ASSIGN_OR_RETURN(std::vector<CaseResult> results,
                   traces_ ? reference_.Run(function_.name(), std::move(wave), stop)
                           : reference_.RunUntraced(function_.name(), std::move(wave), stop));
  request_.set_first(request_.first() + std::ssize(results));
  // What the discarded cases reached would never be reported again.
  if (std::ssize(results) < std::min<int64_t>(cases.size(), total_)) reference_.Restart();
  int discoveries = 0;
  for (int i = 0; i < std::ssize(results); ++i)
    discoveries += corpus_.Add(results[i].args, results[i].expected, i < examples_left) ? 1 : 0;
  const bool complete = corpus_.IsComplete();
  Guide(complete);
  // Tracing has no more to tell once a whole wave finds nothing and no branch is left to reach.
  if (discoveries == 0 && function_.plan.empty() && std::ssize(results) >= kFirstWaveCases)
    traces_ = !complete;

  // While cases reach new code, short waves let the next ones build on them.
  const size_t size = complete           ? 4 * results.size()
                      : discoveries == 0 ? 2 * results.size()
                                         : results.size() / 2;
  const size_t wanted =
      std::clamp<size_t>(size, kFirstWaveCases, deadline_ ? kMaxTimedWaveCases : kMaxWaveCases);
  request_.set_count(
      static_cast<int>(std::min({wanted, 1 + kWaveBytes * results.size() / (bytes + 1)})));
  return results;
}

bool CaseStream::IsTooSlow() const { return given_up_ >= 40 && 4 * given_up_ > cases_run_; }

std::string CaseStream::StopReason() const {
  if (IsTooSlow())
    return Cat("it stopped early, since the reference was too slow on ", given_up_,
               " inputs; give its parameters bounds, or raise --case-timeout");
  return budget_.exhausted() ? Cat(budget_.StopReason(), "; give its parameters bounds") : "";
}

std::string CaseStream::NarrowingNote() const {
  return narrowed_.empty()
             ? ""
             : Cat("some inputs were too costly for the reference, so later ones kept to ",
                   narrowed_);
}

}  // namespace tercet::port
