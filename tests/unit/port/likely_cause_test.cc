#include "client/lib/port/report/likely_cause.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace tercet::port {
namespace {

using ::testing::StartsWith;

// In these tests the expected value is CPython's, and the actual one is what Rust or C gives.
std::string CauseOfValues(const Operations& operations, const std::string& args,
                          const std::string& expected, const std::string& actual) {
  return std::string(LikelyCause({.args = args,
                                  .expected = {.text = expected},
                                  .actual = {.text = actual},
                                  .kind = CaseResult::kValue,
                                  .expected_at_path = expected,
                                  .actual_at_path = actual},
                                 operations));
}

std::string CauseOfFailure(CaseResult::Kind kind, const Operations& operations,
                           const std::string& expected, const std::string& actual) {
  return std::string(LikelyCause(
      {.args = "[1]", .expected = {.text = expected}, .actual = {.text = actual}, .kind = kind},
      operations));
}

TEST(LikelyCauseTest, Integers) {
  EXPECT_THAT(CauseOfValues({"//"}, "[-7, 2]", "-4", "-3"), StartsWith("division"));
  EXPECT_THAT(CauseOfValues({"round"}, "[2.5]", "2", "3"), StartsWith("rounding"));
  EXPECT_THAT(CauseOfValues({}, "[2147483647]", "2147483648", "-2147483648"),
              StartsWith("overflow"));
  EXPECT_THAT(CauseOfValues({}, "[9007199254740993]", "9007199254740993", "9007199254740992"),
              StartsWith("an integer went through a float"));
}

TEST(LikelyCauseTest, Floats) {
  EXPECT_THAT(CauseOfValues({}, "[0.1]", "0.1", "0.10000000149011612"), StartsWith("precision"));
  EXPECT_THAT(CauseOfValues({"sum"}, "[[0.1, 0.2, 0.3]]", "0.6", "0.6000000000000001"),
              StartsWith("summation"));
  EXPECT_THAT(CauseOfValues({}, "[0.0]", "-0.0", "0.0"), StartsWith("the sign of zero"));
  EXPECT_THAT(CauseOfValues({}, "[1]", "1", "1.0"), StartsWith("one side gives an int"));
  EXPECT_THAT(CauseOfValues({"max"}, "[NaN, 1.0]", "NaN", "1.0"), StartsWith("NaN"));
}

TEST(LikelyCauseTest, Text) {
  EXPECT_THAT(CauseOfValues({"len"}, R"(["\u00e9"])", "1", "2"), StartsWith("bytes against"));
  EXPECT_THAT(CauseOfValues({"upper"}, R"(["\u00df"])", R"("SS")", R"("\u00df")"),
              StartsWith("case"));
  EXPECT_THAT(CauseOfValues({"strip"}, R"(["\u001c"])", R"("")", R"("\u001c")"),
              StartsWith("whitespace"));
  EXPECT_THAT(CauseOfValues({"str"}, "[1.0]", R"("1.0")", R"("1")"), StartsWith("float text"));
}

TEST(LikelyCauseTest, OrderAndTruth) {
  EXPECT_THAT(CauseOfValues({}, "[[2, 1]]", "[2, 1]", "[1, 2]"), StartsWith("ordering"));
  EXPECT_THAT(CauseOfValues({"truth"}, "[0]", "10", "0"), StartsWith("truthiness"));
}

TEST(LikelyCauseTest, NoGuessUnlessTheFunctionUsesTheOperation) {
  EXPECT_EQ(CauseOfValues({"+"}, "[-7, 2]", "-4", "-3"), "");
  EXPECT_EQ(CauseOfValues({"//"}, "[7, 2]", "3", "4"), "");
}

TEST(LikelyCauseTest, FailuresAreReadFromTheirMessages) {
  EXPECT_THAT(CauseOfFailure(CaseResult::kPortFailed, {}, "1", "attempt to add with overflow"),
              StartsWith("overflow"));
  EXPECT_THAT(CauseOfFailure(CaseResult::kPortFailed, {"[]"}, "1", "index out of bounds"),
              StartsWith("indexing"));
  EXPECT_EQ(CauseOfFailure(CaseResult::kCrash, {}, "1", "fatal runtime error: stack overflow"), "");
  EXPECT_THAT(CauseOfFailure(CaseResult::kReferenceFailed, {}, "ZeroDivisionError", "Infinity"),
              StartsWith("Python raises on a float"));
  EXPECT_THAT(CauseOfFailure(CaseResult::kReferenceFailed, {}, "ZeroDivisionError", "0"),
              StartsWith("Python raises where"));
}

}  // namespace
}  // namespace tercet::port
