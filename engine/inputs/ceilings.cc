#include "engine/inputs/ceilings.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "base/status.h"
#include "engine/inputs/value_json.h"

namespace tercet::inputs {
namespace {

// Values up to this are too small to be blamed for their size.
constexpr double kHarmless = 12;

// What one argument spans. With no number in it, `low` is above `high`.
Ceiling ExtentOf(const Value& argument) {
  Ceiling extent = {HUGE_VAL, -HUGE_VAL, 0};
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

void Learn(const Value& first, const Value& second, std::vector<Ceiling>& ceilings) {
  std::vector<std::pair<Ceiling, Ceiling>> extents;
  bool blamed = false;
  const auto lower = [&](double a, double b, double sign, double& ceiling) {
    const double size = std::min(a * sign, b * sign);
    if (size <= kHarmless) return;
    ceiling = sign * std::min(ceiling * sign, Lowered(size));
    blamed = true;
  };
  for (size_t i = 0; i < ceilings.size(); ++i) {
    const auto& [a, b] = extents.emplace_back(ExtentOf(first.items[i]), ExtentOf(second.items[i]));
    if (a.high > 0 || b.high > 0 || std::max(a.low, b.low) < -1e6)
      lower(a.low, b.low, -1, ceilings[i].low);
    lower(a.high, b.high, 1, ceilings[i].high);
    lower(a.length, b.length, 1, ceilings[i].length);
  }
  // Otherwise it is a loop that never ends for a number that is not positive.
  for (size_t i = 0; i < ceilings.size() && !blamed; ++i) {
    const auto& [a, b] = extents[i];
    if (std::max(a.low, b.low) <= 0) ceilings[i].low = std::max(a.low, b.low) == 0 ? 1 : 0;
  }
}

}  // namespace

std::vector<Ceiling> LearnCeilings(const Function& function,
                                   std::span<const std::string> too_costly) {
  std::vector<Ceiling> ceilings(function.arguments->items.size());
  for (size_t i = 0; i + 1 < too_costly.size(); i += 2) {
    const std::optional<Value> first = FromJson(*function.arguments, too_costly[i]);
    const std::optional<Value> second = FromJson(*function.arguments, too_costly[i + 1]);
    if (first && second) Learn(*first, *second, ceilings);
  }
  return ceilings;
}

std::vector<std::string> Describe(const Function& function, std::span<const Ceiling> ceilings) {
  std::vector<std::string> phrases;
  for (size_t i = 0; i < ceilings.size(); ++i) {
    const std::string& name = function.arguments->keys[i];
    const auto [low, high, length] = ceilings[i];
    if (std::isfinite(low)) phrases.push_back(absl::StrFormat("%s >= %.0f", name, low));
    if (std::isfinite(high)) phrases.push_back(absl::StrFormat("%s <= %.0f", name, high));
    if (std::isfinite(length)) phrases.push_back(absl::StrFormat("len(%s) <= %.0f", name, length));
  }
  return phrases;
}

}  // namespace tercet::inputs
