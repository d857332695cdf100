#include "client/lib/port/reference/case_stream.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/status.h"

namespace tercet::port {
namespace {

// Narrowing the inputs throws away the rest of a wave, so waves start small, and grow.
constexpr int kFirstWaveCases = 256;
constexpr size_t kMaxWaveCases = 8192;
constexpr size_t kWaveBytes = 32 << 20;
constexpr size_t kMaxResultBytes = 1 << 20;  // A larger result makes its case too costly.
constexpr int kMaxCostlyCases = 24;

}  // namespace

CaseStream::CaseStream(Reference& reference, const v1::ReferenceFunction& function, Client& client)
    : reference_(reference),
      client_(client),
      total_(function.types(function.arguments()).items().empty() ? 1 : reference.options().cases) {
  *request_.mutable_module() = reference.module();
  request_.set_function(function.name());
  request_.set_seed(reference.options().seed);
  request_.set_count(kFirstWaveCases);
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
  if (request_.first() >= total_ || budget_.exhausted()) return std::vector<CaseResult>();
  request_.set_count(
      static_cast<int>(std::min<int64_t>(request_.count(), total_ - request_.first())));
  ASSIGN_OR_RETURN(v1::GenerateInputsResponse response, client_.GenerateInputs(request_));
  narrowed_ = absl::StrJoin(response.narrowed(), ", ");
  auto& cases = *response.mutable_cases();
  size_t bytes = 0;
  const auto stop = [&](std::string_view args, const Outcome& outcome) {
    bytes += args.size() + outcome.text.size();
    const bool narrows = NarrowIfCostly(args, outcome);
    return budget_.Charge(args, outcome) || narrows || bytes > 4 * kWaveBytes;
  };
  ASSIGN_OR_RETURN(
      std::vector<CaseResult> results,
      reference_.Run(request_.function(),
                     {std::make_move_iterator(cases.begin()), std::make_move_iterator(cases.end())},
                     stop));
  request_.set_first(request_.first() + std::ssize(results));
  const size_t wanted = std::max<size_t>(4 * results.size(), kFirstWaveCases);
  request_.set_count(static_cast<int>(
      std::min({wanted, kMaxWaveCases, 1 + kWaveBytes * results.size() / (bytes + 1)})));
  return results;
}

std::string CaseStream::StopReason() const {
  return budget_.exhausted() ? Cat(budget_.StopReason(), "; give its parameters bounds") : "";
}

std::string CaseStream::NarrowingNote() const {
  return narrowed_.empty()
             ? ""
             : Cat("some inputs were too costly for the reference, so later ones kept to ",
                   narrowed_);
}

}  // namespace tercet::port
