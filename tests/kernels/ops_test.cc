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
  if (GetParam() != "cpu") return;
  Sweep(CheckInt8MatMul, {1, 31, 32, 33, 264, 1600});
  Sweep(CheckBFloatMatMul, {1, 31, 32, 33, 264, 1600});
}
TEST_P(OpsTest, Rotate) { Sweep(CheckRotate, {1, 16, 33, 64}); }
TEST_P(OpsTest, BiasActivation) { Sweep(CheckBiasActivation); }
TEST_P(OpsTest, AddNorm) { Sweep(CheckAddNorm, {1, 31, 32, 33, 129, 264, 1032}); }
TEST_P(OpsTest, Pool) { Sweep(CheckPool); }
TEST_P(OpsTest, FillRandom) { Sweep(CheckFillRandom, {1, 2, 33, 1021, 1022}); }
TEST_P(OpsTest, Attention) { Sweep(CheckAttention, {1, 32, 33, 64, 128}); }
TEST_P(OpsTest, CompareTensors) { Sweep(CheckCompareTensors); }

// The CPU does not have these two.
TEST_P(OpsTest, TopKAndKMeans) {
  if (device_->info().screening != Screening::kOps) return;
  OpBench bench(*device_, DType::kFloat32);
  for (const int dimensions : {1, 32, 33, 130}) {
    EXPECT_EQ(CheckKMeans(bench, dimensions), absl::OkStatus()) << dimensions;
    for (const bool tensor_cores : {true, false}) {
      device_->set_tensor_cores(tensor_cores);
      EXPECT_EQ(CheckTopK(bench, dimensions), absl::OkStatus())
          << dimensions << ", " << tensor_cores;
    }
  }
}

TEST_P(OpsTest, ParseFiles) {
  OpBench bench(*device_, DType::kFloat32);
  for (const int copies : {1, 12}) EXPECT_EQ(CheckParseFiles(bench, copies), absl::OkStatus());
}

TEST_P(OpsTest, TopLevelStatementsAreLinkedInParallel) {
  std::string text;
  for (int i = 0; i < 300; ++i)
    text += "@cache\ndef f(x):\n    if x: return 1\n    else: return 2\n";
  const auto size = static_cast<uint32_t>(text.size());
  OpBench bench(*device_, DType::kFloat32);
  ParseFiles op = {bench.Upload(std::vector(text.c_str(), text.c_str() + size + 1)),
                   bench.Upload(std::vector<ParseInput>{{0, size, 0}}),
                   1,
                   ParseChunks(size),
                   {size, size, size, size}};
  op.AllocateScratch([&](size_t bytes) { return bench.Output(bytes); });
  op.outputs = static_cast<ParseOutput*>(bench.Output(sizeof(ParseOutput)));
  op.used = static_cast<ParseSizes*>(bench.Output(sizeof(ParseSizes)));
  op.tokens = static_cast<python::Token*>(bench.Output(size * sizeof(python::Token)));
  op.nodes = static_cast<python::Node*>(bench.Output(size * sizeof(python::Node)));
  const std::vector<std::byte> bytes =
      bench.Run(op, op.scratch.chunks, op.chunk_count * sizeof(ParseScratch::Chunk)).value();

  uint32_t lines = 0;
  for (uint32_t i = 0; i < op.chunk_count; ++i) {
    const ParseScratch::Run& run =
        reinterpret_cast<const ParseScratch::Chunk*>(bytes.data())[i].run;
    EXPECT_TRUE(run.handoff == Handoff::kNone && !run.misguessed);
    EXPECT_LE(run.end_line - run.first_line, 40) << "a chunk begins at most ten functions";
    lines += run.end_line - run.first_line;
  }
  EXPECT_EQ(lines, 1200);
}

TEST_P(OpsTest, AttentionWithoutTensorCores) {
  device_->set_tensor_cores(false);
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
