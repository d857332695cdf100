// The result of comparing one pair of outputs.

#ifndef TERCET_ENGINE_COMPARE_COMPARISON_H_
#define TERCET_ENGINE_COMPARE_COMPARISON_H_

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/compare/rule.h"

namespace tercet {

struct Mismatch {
  std::string place;     // "[2, 0]" in a tensor; a path such as $.rows[2] in JSON.
  std::string expected;  // As JSON, cut short if long.
  std::string actual;
  std::string reason;
  std::optional<Errors> errors;  // Set if both values are numbers.
};

struct Comparison {
  Rule rule;
  uint64_t compared = 0;  // Tensor elements, or JSON values with no children.
  uint64_t mismatches = 0;
  uint64_t tolerated = 0;  // Unequal, but within the tolerance.
  std::unique_ptr<Mismatch> first;
  // Among the mismatches of numbers:
  std::unique_ptr<Mismatch> worst_absolute;
  std::unique_ptr<Mismatch> worst_relative;
  std::unique_ptr<Mismatch> worst_ulps;
  bool tolerable = false;  // A wider tolerance would accept every mismatch.
  // The indices of the RuleOptions::tolerances that matched a path.
  std::vector<int> used_tolerances;
};

// The `reason` for two objects that differ only under RuleOptions::check_key_order.
inline constexpr char kKeyOrderDiffers[] = "the keys are in another order";

// The `reason` for two numbers that Judge says differ.
inline const char* WhyNumbersDiffer(Scalar expected, Scalar actual) {
  if (expected.is_integer && actual.is_integer) return "the integers differ";
  if (std::isnan(expected.value) && std::isnan(actual.value))
    return "NaN does not equal NaN under this rule";
  if (!std::isfinite(expected.value) || !std::isfinite(actual.value))
    return "a value is not finite";
  if (expected.value == 0 && actual.value == 0) return "the zeros have different signs";
  return "the values differ by more than the tolerance";
}

}  // namespace tercet

#endif  // TERCET_ENGINE_COMPARE_COMPARISON_H_
