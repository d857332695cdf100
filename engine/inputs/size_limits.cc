#include "engine/inputs/size_limits.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "engine/inputs/value_json.h"

namespace tercet::inputs {
namespace {

// Values up to this are too small to be blamed for their size.
constexpr double kHarmless = 12;

// The range of an argument's numbers, and its greatest length. If it has no number, `low` is above
// `high`.
SizeLimit ExtentOf(const Value& argument) {
  SizeLimit extent = {HUGE_VAL, -HUGE_VAL, 0};
  ForEachPart(argument, [&](const Value& part) {
    const Kind kind = part.type->kind;
    if (IsText(kind) || IsCollection(kind))
      extent.length = std::max(extent.length, static_cast<double>(part.length()));
    if (kind != Kind::kInt && kind != Kind::kFloat) return;
    // A loop that waits for a NaN to shrink is as endless as one that waits for infinity.
    const double number =
        kind == Kind::kInt ? part.integer.get_d() : (std::isnan(part.real) ? HUGE_VAL : part.real);
    extent.low = std::min(extent.low, number);
    extent.high = std::max(extent.high, number);
  });
  return extent;
}

// A square root gets from 2^63 to 14 in four steps, and leaves large values as long as it can.
double Lowered(double size) { return std::floor(std::sqrt(std::min(size, 0x1p126))); }

void Learn(const Value& first, const Value& second, std::vector<SizeLimit>& limits) {
  std::vector<std::pair<SizeLimit, SizeLimit>> extents;
  bool blamed = false;
  const auto lower = [&](double a, double b, double sign, double& limit) {
    const double size = std::min(a * sign, b * sign);
    if (size <= kHarmless) return;
    limit = sign * std::min(limit * sign, Lowered(size));
    blamed = true;
  };
  for (size_t i = 0; i < limits.size(); ++i) {
    const auto& [a, b] = extents.emplace_back(ExtentOf(first.items[i]), ExtentOf(second.items[i]));
    if (a.high > 0 || b.high > 0 || std::max(a.low, b.low) < -1e6)
      lower(a.low, b.low, -1, limits[i].low);
    lower(a.high, b.high, 1, limits[i].high);
    lower(a.length, b.length, 1, limits[i].length);
  }
  // If no value was large, assume a loop that never ends for a number that is not positive.
  for (size_t i = 0; i < limits.size() && !blamed; ++i) {
    const auto& [a, b] = extents[i];
    if (std::max(a.low, b.low) <= 0) limits[i].low = std::max(a.low, b.low) == 0 ? 1 : 0;
  }
}

}  // namespace

std::vector<SizeLimit> LearnSizeLimits(const Function& function,
                                       std::span<const std::string> too_costly) {
  std::vector<SizeLimit> limits(function.arguments->items.size());
  for (size_t i = 0; i + 1 < too_costly.size(); i += 2) {
    const std::optional<Value> first = FromJson(*function.arguments, too_costly[i]);
    const std::optional<Value> second = FromJson(*function.arguments, too_costly[i + 1]);
    if (first && second) Learn(*first, *second, limits);
  }
  return limits;
}

std::vector<std::string> Describe(const Function& function, std::span<const SizeLimit> limits) {
  std::vector<std::string> phrases;
  for (size_t i = 0; i < limits.size(); ++i) {
    const std::string& name = function.arguments->keys[i];
    const auto [low, high, length] = limits[i];
    if (std::isfinite(low)) phrases.push_back(absl::StrFormat("%s >= %.0f", name, low));
    if (std::isfinite(high)) phrases.push_back(absl::StrFormat("%s <= %.0f", name, high));
    if (std::isfinite(length)) phrases.push_back(absl::StrFormat("len(%s) <= %.0f", name, length));
  }
  return phrases;
}

}  // namespace tercet::inputs
