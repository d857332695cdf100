// Every op on every back end, type and instruction set. kernels/check/ has the references.

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <vector>

#include "hwy/targets.h"
#include "kernels/check/op_checks.h"
#include "tests/support/op_test.h"

namespace tercet {
namespace {

class OpsTest : public OpTest {
 protected:
  // By default, widths around a warp, a vector, and a warp of packs.
  void Sweep(absl::Status (*check)(OpBench&, int),
             const std::vector<int>& widths = {1, 31, 32, 33, 100, 264}) {
    const bool cpu = GetParam() == "cpu";
    for (const int64_t target :
         cpu ? hwy::SupportedAndGeneratedTargets() : std::vector<int64_t>{0}) {
      hwy::SetSupportedTargetsForTest(target);
      for (const DType type : {DType::kFloat32, DType::kFloat16, DType::kBFloat16}) {
        if (type != DType::kFloat32 &&
            (cpu || (type == DType::kBFloat16 && device_->info().capability < 80)))
          continue;
        OpBench bench(*device_, type);
        for (const int width : widths)
          EXPECT_EQ(check(bench, width), absl::OkStatus())
              << "width " << width << ", Highway target " << target;
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  }

  template <typename T>
  Findings Compare(const std::vector<T>& expected, const std::vector<T>& actual, DType type,
                   Tolerance tolerance) {
    OpBench bench(*device_, type);
    const TensorSegment segment = {bench.Upload(expected),
                                   bench.Upload(actual),
                                   type,
                                   type,
                                   static_cast<uint32_t>(expected.size()),
                                   0,
                                   tolerance};
    const CompareTensors op = {bench.Upload(std::vector{segment}), 1,
                               static_cast<Findings*>(bench.Output(sizeof(Findings)))};
    Findings found;
    std::memcpy(&found, bench.Run(op, op.out, sizeof(found)).value().data(), sizeof(found));
    return found;
  }
};
TERCET_ON_EVERY_BACK_END(OpsTest);

TEST_P(OpsTest, GatherTokens) { Sweep(CheckGatherTokens); }
TEST_P(OpsTest, MatMul) {
  Sweep(CheckMatMul, {1, 31, 32, 33, 264, 1600});
  if (GetParam() == "cpu") Sweep(CheckInt8MatMul, {1, 31, 32, 33, 264, 1600});
}
TEST_P(OpsTest, Rotate) { Sweep(CheckRotate, {1, 16, 33, 64}); }
TEST_P(OpsTest, BiasActivation) { Sweep(CheckBiasActivation); }
TEST_P(OpsTest, AddNorm) { Sweep(CheckAddNorm); }
TEST_P(OpsTest, Pool) { Sweep(CheckPool); }
TEST_P(OpsTest, TopK) { Sweep(CheckTopK, {1, 33, 1024, 2049}); }
TEST_P(OpsTest, FillRandom) { Sweep(CheckFillRandom, {1, 2, 33, 1021, 1022}); }
TEST_P(OpsTest, Attention) { Sweep(CheckAttention, {1, 32, 33, 64, 128}); }
TEST_P(OpsTest, CompareTensors) { Sweep(CheckCompareTensors); }

TEST_P(OpsTest, ParseFiles) {
  OpBench bench(*device_, DType::kFloat32);
  for (const int copies : {1, 12}) EXPECT_EQ(CheckParseFiles(bench, copies), absl::OkStatus());
}

TEST_P(OpsTest, AttentionWithoutTensorCores) {
  device_->DisableTensorCores();
  Sweep(CheckAttention, {32, 65});
}

TEST_P(OpsTest, TheChecksRefuseNanAndWrongValues) {
  OpBench bench(*device_, DType::kFloat32);
  const auto expect = [&](float x, double expected) {
    void* data = bench.UploadTyped({x});
    const BiasActivation op = {data, bench.UploadTyped({0}), 1, 1, Activation::kNone, data};
    return bench.Expect(op, op.x, op.type, {expected}, 1e-6);
  };
  EXPECT_TRUE(expect(-2, -2.000001).ok());
  EXPECT_TRUE(absl::IsDataLoss(expect(NAN, 1)));
  EXPECT_TRUE(absl::IsDataLoss(expect(-1, -2)));
}

TEST_P(OpsTest, LargeIntegersAreExact) {
  const std::vector<int64_t> expected(200, std::numeric_limits<int64_t>::max());
  std::vector<int64_t> actual = expected;
  --actual[150];
  --actual[70];
  const Findings found = Compare(expected, actual, DType::kInt64, {.relative = 0.5});
  EXPECT_EQ(found.mismatches, 2);
  EXPECT_EQ(found.absolute.error, 1);
  EXPECT_EQ(found.absolute.index, 70);
}

TEST_P(OpsTest, SpecialValuesFollowTheRuleInsideAVectorBlock) {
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
