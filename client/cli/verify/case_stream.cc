#include "client/cli/verify/case_stream.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"

namespace tercet::cli {
namespace {

// Waves grow, so that little is generated in vain while the inputs are still being narrowed.
constexpr int kFirstWave = 256;
constexpr size_t kLargestWave = 8192;
constexpr size_t kWaveBytes = 32 << 20;
constexpr size_t kHeavyResult = 1 << 20;
constexpr int kMaxLessons = 24;

}  // namespace

absl::StatusOr<std::vector<Trial>> RunReference(Reference& reference, const std::string& function,
                                                std::vector<std::string> cases,
                                                const Side::Enough& enough) {
  const std::vector<std::string_view> views(cases.begin(), cases.end());
  ASSIGN_OR_RETURN(std::vector<Outcome> outcomes, reference.side->Run(function, views, enough));
  std::vector<Trial> trials;
  trials.reserve(outcomes.size());
  for (size_t i = 0; i < outcomes.size(); ++i)
    trials.push_back({std::move(cases[i]), std::move(outcomes[i])});
  return trials;
}

CaseStream::CaseStream(Reference& reference, const v1::ReferenceFunction& function, Client& client)
    : reference_(reference),
      client_(client),
      total_(function.types(function.arguments()).items().empty() ? 1 : reference.options.cases) {
  *request_.mutable_module() = reference.module;
  request_.set_function(function.name());
  request_.set_seed(reference.options.seed);
  request_.set_count(kFirstWave);
}

// Returns whether the later cases will now be others.
bool CaseStream::Learn(std::string_view args, const Outcome& outcome) {
  const bool costly = outcome.stalled() || outcome.kind == Outcome::kExhausted ||
                      outcome.text.size() > kHeavyResult;
  if (!costly || request_.too_costly_size() == kMaxLessons ||
      std::ranges::count(request_.too_costly(), args) > 0)
    return false;
  request_.add_too_costly(std::string(args));
  return request_.too_costly_size() % 2 == 0;
}

absl::StatusOr<std::vector<Trial>> CaseStream::Next() {
  if (request_.first() >= total_ || patience_.exhausted()) return std::vector<Trial>();
  request_.set_count(
      static_cast<int>(std::min<int64_t>(request_.count(), total_ - request_.first())));
  ASSIGN_OR_RETURN(v1::GenerateInputsResponse response, client_.GenerateInputs(request_));
  narrowed_ = absl::StrJoin(response.narrowed(), ", ");
  auto& cases = *response.mutable_cases();
  size_t bytes = 0;
  const auto enough = [&](std::string_view args, const Outcome& outcome) {
    bytes += args.size() + outcome.text.size();
    const bool learnt = Learn(args, outcome);
    return patience_.Add(args, outcome) || learnt || bytes > 4 * kWaveBytes;
  };
  ASSIGN_OR_RETURN(std::vector<Trial> trials, RunReference(reference_, request_.function(),
                                                           {std::make_move_iterator(cases.begin()),
                                                            std::make_move_iterator(cases.end())},
                                                           enough));
  request_.set_first(request_.first() + std::ssize(trials));
  const size_t wanted = std::max<size_t>(4 * trials.size(), kFirstWave);
  request_.set_count(static_cast<int>(
      std::min({wanted, kLargestWave, 1 + kWaveBytes * trials.size() / (bytes + 1)})));
  return trials;
}

std::string CaseStream::StopReason() const {
  return patience_.exhausted()
             ? Cat(patience_.StopReason("reference"), "; give its parameters bounds")
             : "";
}

std::string CaseStream::Narrowing() const {
  return narrowed_.empty()
             ? ""
             : Cat("some inputs were too costly for the reference, so later ones kept to ",
                   narrowed_);
}

}  // namespace tercet::cli
