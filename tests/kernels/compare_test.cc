// CompareTensors against a plain loop. tests/e2e/test_verify.py holds its rules against numpy.

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "tests/support/op_test.h"

namespace tercet {
namespace {

class CompareTest : public OpTest {
 protected:
  template <typename T>
  Findings Compare(const std::vector<T>& expected, const std::vector<T>& actual, DType type,
                   Tolerance tolerance) {
    const Segment segment = {
        Upload(expected), Upload(actual), type, type, static_cast<uint32_t>(expected.size()), 0,
        tolerance};
    const CompareTensors op = {Upload(std::vector{segment}), 1, Output<Findings>(1)};
    return Run(op, op.out, 1).front();
  }
};
TERCET_ON_EVERY_BACK_END(CompareTest);

TEST_P(CompareTest, ManySegmentsMatchAPlainLoop) {
  constexpr double kRelative = 1e-3;
  constexpr double kAbsolute = 1e-4;
  constexpr uint64_t kFirst = 5'000'000'000;
  std::vector<Segment> segments;
  std::vector<Findings> wanted;
  for (const uint32_t count : {1, 63, 64, 65, 127, 128, 129, 8192}) {
    const std::vector<float> expected = Random(count);
    std::vector<float> actual = Random(count, 1e-4F);
    Findings& want = wanted.emplace_back(Findings{0, 0, ~uint64_t{0}, {-1, 0}, {-1, 0}, {}});
    for (uint32_t i = 0; i < count; ++i) {
      actual[i] = i % 3 == 1 ? expected[i] : expected[i] + actual[i];
      const double error = std::abs(double{actual[i]} - expected[i]);
      if (error <= kAbsolute + kRelative * std::abs(expected[i])) {
        want.tolerated += error > 0 ? 1 : 0;
        continue;
      }
      if (want.mismatches++ == 0) want.first = kFirst + i;
      if (error > want.absolute.error) want.absolute = {error, kFirst + i};
      if (error / std::abs(expected[i]) > want.relative.error)
        want.relative = {error / std::abs(expected[i]), kFirst + i};
    }
    segments.push_back({Upload(expected),
                        Upload(actual),
                        DType::kFloat32,
                        DType::kFloat32,
                        count,
                        kFirst,
                        {kRelative, kAbsolute}});
  }
  ASSERT_GT(wanted.back().mismatches, 10);
  const CompareTensors op = {Upload(segments), static_cast<int>(segments.size()),
                             Output<Findings>(segments.size())};
  const std::vector<Findings> found = Run(op, op.out, segments.size());
  const auto fields = [](const Findings& f) {
    return std::tuple(f.mismatches, f.tolerated, f.first, f.absolute.error, f.absolute.index,
                      f.relative.error, f.relative.index);
  };
  for (size_t i = 0; i < found.size(); ++i)
    EXPECT_EQ(fields(found[i]), fields(wanted[i])) << "segment " << i;
}

TEST_P(CompareTest, LargeIntegersAreExact) {
  std::vector<int64_t> expected(200, std::numeric_limits<int64_t>::max());
  std::vector<int64_t> actual = expected;
  --actual[150];
  --actual[70];
  const Findings found = Compare(expected, actual, DType::kInt64, {.relative = 0.5});
  EXPECT_EQ(found.mismatches, 2);
  EXPECT_EQ(found.absolute.error, 1);
  EXPECT_EQ(found.absolute.index, 70);
}

TEST_P(CompareTest, SpecialValuesFollowTheRuleInsideAVectorBlock) {
  const auto mismatches = [&](double e, double a, Tolerance tolerance) {
    std::vector<double> expected(128, 1);
    std::vector<double> actual(128, 1);
    expected[5] = e;
    actual[5] = a;
    return Compare(expected, actual, DType::kFloat64, tolerance).mismatches;
  };
  EXPECT_EQ(mismatches(NAN, NAN, {.nan_equal = true}), 0);
  EXPECT_EQ(mismatches(NAN, NAN, {.nan_equal = false}), 1);
  EXPECT_EQ(mismatches(1, NAN, {.absolute = 1e300}), 1);
  EXPECT_EQ(mismatches(INFINITY, INFINITY, {}), 0);
  EXPECT_EQ(mismatches(INFINITY, 1, {.relative = 1}), 1);
  EXPECT_EQ(mismatches(0.0, -0.0, {.signed_zeros_equal = true}), 0);
  EXPECT_EQ(mismatches(0.0, -0.0, {.signed_zeros_equal = false}), 1);
  EXPECT_EQ(mismatches(1, std::nextafter(1.0, 2), {.ulps = 1}), 0);
  EXPECT_EQ(mismatches(std::nextafter(1.0, 0), std::nextafter(1.0, 2), {.ulps = 1}), 1);
}

}  // namespace
}  // namespace tercet
