#include "engine/compare/compare_json.h"

#include <gtest/gtest.h>

#include <string>

namespace tercet {
namespace {

// The place of the first mismatch, or "same".
std::string FirstMismatch(const char* expected, const char* actual, const RuleOptions& rule = {}) {
  Comparison comparison;
  EXPECT_EQ(CompareJson(expected, actual, rule, comparison), absl::OkStatus());
  return comparison.mismatches == 0 ? "same" : comparison.first->place;
}

TEST(CompareJson, NamesThePlaceAndIgnoresKeyOrderUnlessAsked) {
  EXPECT_EQ(FirstMismatch(R"({"a": [1, {"b c": 2}]})", R"({"a": [1, {"b c": 3}]})"),
            R"($.a[1]["b c"])");
  EXPECT_EQ(FirstMismatch(R"({"a": 1, "b": 2})", R"({"b": 2, "a": 1})"), "same");
  EXPECT_NE(FirstMismatch(R"({"a": 1, "b": 2})", R"({"b": 2, "a": 1})", {.check_key_order = true}),
            "same");
}

TEST(CompareJson, IntegersPastADoubleAreExact) {
  EXPECT_EQ(FirstMismatch("[9007199254740993]", "[9007199254740992]"), "$[0]");
  EXPECT_EQ(FirstMismatch("[100000000000000000000000000001]", "[100000000000000000000000000000]"),
            "$[0]");
}

// The verdicts are those of math.isclose, whose default is rel_tol=1e-9.
TEST(CompareJson, ThePresetMathIsPythons) {
  const RuleOptions math = {.preset = Preset::kMath};
  EXPECT_EQ(FirstMismatch("0.3", "0.30000000000000004", math), "same");
  EXPECT_EQ(FirstMismatch("1.0", "1.00000001", math), "$");
  EXPECT_EQ(FirstMismatch("0.0", "1e-300", math), "$");
  EXPECT_EQ(FirstMismatch("NaN", "NaN", math), "$");
}

TEST(CompareJson, AToleranceAppliesOnlyAtItsPath) {
  RuleOptions rule;
  rule.tolerances.push_back(
      {.pattern = PathPattern::Parse("$.rows[*].price").value(), .absolute = 0.01});
  EXPECT_EQ(FirstMismatch(R"({"rows": [{"price": 1.0, "tax": 1.0}]})",
                          R"({"rows": [{"price": 1.005, "tax": 1.005}]})", rule),
            "$.rows[0].tax");
}

}  // namespace
}  // namespace tercet
