#include "client/lib/compare/totals.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "base/number_text.h"

namespace tercet::compare {
namespace {

bool HasTolerance(const v1::Rule& rule) {
  return rule.rtol() > 0 || rule.atol() > 0 || rule.max_ulps() > 0;
}

bool IsInteger(const std::string& json) {
  return !json.empty() && json.find_first_not_of("-0123456789") == std::string::npos;
}

// A tolerance of two digits that covers `error`, or "" if it would not be under `limit`. The margin
// of 0.2% is for presets that round the tolerance to the array's own type.
std::string RoundedUp(double error, double limit) {
  const double needed = std::max(error * 1.002, 1e-300);
  if (!(needed < limit)) return "";
  const double unit = std::pow(10, std::floor(std::log10(needed)) - 1);
  return absl::StrFormat("%.2g", std::ceil(needed / unit) * unit);
}

}  // namespace

void Totals::Add(const v1::VerifyResult& result, bool is_array) {
  ++compared_cases;
  tolerated_values += result.tolerated_count();
  used_tolerances.insert(result.used_tolerances().begin(), result.used_tolerances().end());
  const bool has_own_rule = is_array && !result.used_tolerances().empty();
  if (result.has_rule() && !has_own_rule && (!rule || !HasTolerance(*rule))) rule = result.rule();
  if (result.verdict() != v1::VERDICT_DIFFERS) return;
  ++differing_cases;
  const v1::Mismatch& first = result.first_mismatch();
  if (!integers && IsInteger(first.expected()) && IsInteger(first.actual())) integers = first;
  mismatched_values += result.mismatch_count();
  tolerable = tolerable && result.tolerable();
  worst_absolute_error = std::max(worst_absolute_error, result.worst_absolute().absolute_error());
  worst_relative_error = std::max(worst_relative_error, result.worst_relative().relative_error());
  worst_ulp_error = std::max(worst_ulp_error, result.worst_ulps().ulp_error());
}

bool Totals::HasCloseIntegers(const v1::VerifyOptions& options) const {
  if (!integers || options.tolerant_integers()) return false;
  const auto is_within = [&](const auto& bounds) {
    return integers->absolute_error() <=
               bounds.atol() + bounds.rtol() * std::abs(ParseDouble(integers->expected())) ||
           integers->absolute_error() <= static_cast<double>(bounds.max_ulps());
  };
  return integers->absolute_error() > 0 &&
         (is_within(options) || std::ranges::any_of(options.tolerances(), is_within));
}

std::vector<Tolerance> Totals::PassingTolerances() const {
  if (differing_cases == 0 || !tolerable || unpaired()) return {};
  const bool few_ulps = worst_ulp_error > 0 && worst_ulp_error <= 1e6;
  std::vector<Tolerance> all = {{"atol", RoundedUp(worst_absolute_error, 1e300)},
                                {"rtol", RoundedUp(worst_relative_error, 1)},
                                {"ulp", few_ulps ? absl::StrFormat("%.0f", worst_ulp_error) : ""}};
  std::erase_if(all, [](const Tolerance& one) { return one.value.empty(); });
  return all;
}

}  // namespace tercet::compare
