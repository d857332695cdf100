#include "kernels/check/op_checks.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <tuple>
#include <vector>

#include "base/status.h"
#include "kernels/cpu/panels.h"

namespace tercet {
namespace {

using Floats = std::vector<float>;

double Activate(Activation activation, double x) {
  switch (activation) {
    case Activation::kGelu: return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case Activation::kGeluTanh:
      return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case Activation::kRelu: return std::max(x, 0.0);
    case Activation::kSilu: return x / (1 + std::exp(-x));
    case Activation::kTanh: return std::tanh(x);
    default: return x;
  }
}

double Reduce(Pooling pooling, const std::vector<double>& column) {
  if (column.empty()) return 0;
  const double sum = std::accumulate(column.begin(), column.end(), 0.0);
  switch (pooling) {
    case Pooling::kFirst: return column.front();
    case Pooling::kLast: return column.back();
    case Pooling::kMax: return std::ranges::max(column);
    case Pooling::kMeanSqrt: return sum / std::sqrt(column.size());
    default: return sum / static_cast<double>(column.size());
  }
}

absl::Status CheckProduct(OpBench& bench, int width, DType matrix_type) {
  // These sizes use every shape of the CPU's tiles.
  const size_t rows = width % 2 == 0 ? 17 : 13;
  constexpr size_t kColumns = 104;
  const size_t n = width;
  const Floats x = bench.Random(rows * n);
  const Floats stored =
      bench.Random(kColumns * n, std::exp2(-std::round(std::log2(static_cast<float>(n)) / 2)));
  const bool accumulate = width % 3 != 1;
  const Floats before = bench.Random(rows * kColumns);
  std::vector<double> expected(before.begin(), before.end());
  if (!accumulate) std::ranges::fill(expected, 0);
  for (size_t i = 0; i < expected.size(); ++i) {
    for (size_t k = 0; k < n; ++k)
      expected[i] += double{x[i / kColumns * n + k]} * stored[i % kColumns * n + k];
  }
  const cpu::PanelShape shape = {n, kColumns, matrix_type};
  Floats weights(bench.takes_panels() ? shape.bytes() / sizeof(float) : stored.size());
  if (bench.takes_panels()) cpu::PackColumns(shape, 0, kColumns, stored.data(), weights.data());
  const bool transposed =
      !bench.takes_panels() && bench.type() == DType::kFloat32 && width % 32 == 1;
  for (size_t i = 0; i < weights.size() && !bench.takes_panels(); ++i)
    weights[i] = stored[transposed ? i : i % kColumns * n + i / kColumns];
  const MatMul op = {bench.UploadTyped(x),
                     bench.UploadTyped(weights),
                     static_cast<int>(rows),
                     width,
                     kColumns,
                     bench.UploadTyped(before),
                     bench.type(),
                     matrix_type,
                     transposed,
                     accumulate};
  // With int8, an error's standard deviation is at most 0.02, and with bfloat16 0.003.
  const double rounding = matrix_type == DType::kInt8 ? 0.08 : 0.015;
  return bench.Expect(op, op.out, op.type, expected,
                      matrix_type == DType::kFloat32 ? 2e-5 : rounding);
}

using Check = absl::Status (*)(OpBench&, int);

absl::Status CheckEach(OpBench& bench, std::initializer_list<Check> checks) {
  // 33 runs the kernels for single elements, and 64 those for packs.
  for (const int width : {33, 64}) {
    for (const Check check : checks) RETURN_IF_ERROR(check(bench, width));
  }
  return absl::OkStatus();
}

// If `check` is wrong only on tensor cores, the device does without them.
absl::Status CheckWithTensorCores(Device& device, absl::FunctionRef<absl::Status()> check) {
  absl::Status status = check();
  if (!absl::IsDataLoss(status) || !device.tensor_cores()) return status;
  device.set_tensor_cores(false);
  status = check();
  device.set_tensor_cores(!status.ok());
  return status;
}

absl::Status CheckEncoder(Device& device, DType type) {
  OpBench bench(device, type);
  RETURN_IF_ERROR(CheckEach(
      bench, {CheckGatherTokens, CheckMatMul, CheckBiasActivation, CheckAddNorm, CheckPool}));
  RETURN_IF_ERROR(CheckRotate(bench, 32));
  if (bench.takes_panels()) RETURN_IF_ERROR(CheckEach(bench, {CheckInt8MatMul, CheckBFloatMatMul}));
  return CheckWithTensorCores(device, [&] {
    absl::Status status;
    for (const int head_size : {32, 64, 128}) status.Update(CheckAttention(bench, head_size));
    return status;
  });
}

}  // namespace

absl::Status CheckGatherTokens(OpBench& bench, int width) {
  const size_t n = width;
  const std::vector<int32_t> ids = {6, 0, 3, 3, 1};
  const std::vector<int32_t> positions = {0, 1, 2, 0, 1};
  for (const bool placed : {true, false}) {
    const Floats words = bench.Random(7 * n);
    const Floats places = bench.Random(3 * n, placed ? 1 : 0);
    std::vector<double> expected(5 * n);
    for (size_t i = 0; i < expected.size(); ++i)
      expected[i] = double{words[ids[i / n] * n + i % n]} + places[positions[i / n] * n + i % n];
    const GatherTokens op = {bench.Upload(ids),
                             placed ? bench.Upload(positions) : nullptr,
                             bench.UploadTyped(words),
                             placed ? bench.UploadTyped(places) : nullptr,
                             5,
                             width,
                             bench.Output(5 * n * SizeOf(bench.type())),
                             bench.type()};
    RETURN_IF_ERROR(bench.Expect(op, op.out, op.type, expected, 0));
  }
  return absl::OkStatus();
}

absl::Status CheckMatMul(OpBench& bench, int width) {
  return CheckProduct(bench, width, DType::kFloat32);
}
absl::Status CheckInt8MatMul(OpBench& bench, int width) {
  return CheckProduct(bench, width, DType::kInt8);
}
absl::Status CheckBFloatMatMul(OpBench& bench, int width) {
  return CheckProduct(bench, width, DType::kBFloat16);
}

absl::Status CheckBiasActivation(OpBench& bench, int width) {
  const size_t n = width;
  for (int variant = 0; variant < 8; ++variant) {
    const auto activation = static_cast<Activation>(variant % 6);
    const bool gated = variant % 3 == 1 && variant > 1;
    const size_t stride = gated ? 2 * n : n;
    Floats x = bench.Random(5 * stride, 3);
    x.front() = gated ? 64 : 8192;
    x[4 * stride + n - 1] = -8192;
    const Floats bias = bench.Random(stride);
    const auto input = [&](size_t at) { return double{x[at]} + bias[at % stride]; };
    std::vector<double> expected(5 * n);
    for (size_t i = 0; i < expected.size(); ++i) {
      const size_t at = i / n * stride + i % n;
      expected[i] = Activate(activation, input(at)) * (gated ? input(at + n) : 1);
    }
    void* in = bench.UploadTyped(x);
    void* out = gated ? bench.Output(5 * n * SizeOf(bench.type())) : in;
    const BiasActivation op = {
        in, bench.UploadTyped(bias), 5, width, activation, out, bench.type(), gated};
    RETURN_IF_ERROR(bench.Expect(op, out, op.type, expected, gated ? 1e-5 : 2e-6));
  }
  return absl::OkStatus();
}

absl::Status CheckAddNorm(OpBench& bench, int width) {
  const size_t n = width;
  // The variants: no bias; a bias; and two that keep the sum, of which one checks the result and
  // one the sum.
  for (int variant = 0; variant < 4; ++variant) {
    const bool biased = variant > 0;
    const bool centred = variant < 2;
    // The values are so far from zero that a one-pass variance would be wrong.
    const Floats state = bench.Random(5 * n, 1, 50);
    const Floats bias = bench.Random(n);
    const Floats scale = bench.Random(n);
    const Floats shift = bench.Random(n);
    std::vector<double> sums(state.begin(), state.end());
    for (size_t i = 0; i < sums.size() && biased; ++i) sums[i] += bias[i % n];
    std::vector<double> expected;
    for (const double* row = sums.data(); expected.size() < sums.size(); row += n) {
      const double mean = centred ? std::accumulate(row, row + n, 0.0) / width : 0;
      double variance = 0;
      for (size_t i = 0; i < n; ++i) variance += (row[i] - mean) * (row[i] - mean) / width;
      for (size_t i = 0; i < n; ++i)
        expected.push_back((row[i] - mean) / std::sqrt(variance + 1e-3) * scale[i] + shift[i]);
    }
    void* sum = bench.UploadTyped(state);
    const AddNorm op = {sum,
                        biased ? bench.UploadTyped(bias) : nullptr,
                        bench.UploadTyped(scale),
                        bench.UploadTyped(shift),
                        5,
                        width,
                        1e-3,
                        centred,
                        centred ? sum : bench.Output(5 * n * SizeOf(bench.type())),
                        bench.type()};
    RETURN_IF_ERROR(variant == 3 ? bench.Expect(op, sum, op.type, sums, 1e-6)
                                 : bench.Expect(op, op.out, op.type, expected, 1e-4));
  }
  return absl::OkStatus();
}

absl::Status CheckPool(OpBench& bench, int width) {
  const size_t n = width;
  const std::vector<int32_t> offsets = {0, 1, 1, 3, 9};
  const std::vector<int32_t> indices = {8, 0, 0, 3, 2, 7, 1, 1, 5};
  for (int variant = 0; variant < 10; ++variant) {
    const auto pooling = static_cast<Pooling>(variant % 5);
    const bool normalize = variant % 2 != 0;
    const bool indirect = variant % 3 == 0;
    const Floats rows = bench.Random(9 * n);
    const Floats factors = bench.Random(9);
    std::vector<double> expected;
    for (size_t s = 0; s < 4; ++s) {
      double squares = 0;
      for (size_t i = 0; i < n; ++i) {
        std::vector<double> column;
        for (int t = offsets[s]; t < offsets[s + 1]; ++t)
          column.push_back(indirect ? double{rows[indices[t] * n + i]} * factors[t]
                                    : rows[t * n + i]);
        squares += std::pow(expected.emplace_back(Reduce(pooling, column)), 2);
      }
      for (size_t i = 0; i < n && normalize && squares > 0; ++i)
        expected[s * n + i] /= std::sqrt(squares);
    }
    const Pool op = {bench.UploadTyped(rows),
                     indirect ? bench.Upload(indices) : nullptr,
                     indirect ? bench.Upload(factors) : nullptr,
                     bench.Upload(offsets),
                     4,
                     width,
                     pooling,
                     normalize,
                     static_cast<float*>(bench.Output(4 * n * sizeof(float))),
                     bench.type()};
    RETURN_IF_ERROR(bench.Expect(op, op.out, DType::kFloat32, expected, 2e-6));
  }
  return absl::OkStatus();
}

absl::Status CheckCompareTensors(OpBench& bench, int count) {
  constexpr double kRelative = 0.01;
  constexpr double kAbsolute = 0.02;
  constexpr uint64_t kFirst = 5'000'000'000;
  std::vector<TensorSegment> segments;
  std::vector<Findings> wanted;
  // In some segments most blocks agree, and in others few do.
  for (const float noise : {0.0F, 0.01F, 0.1F}) {
    const Floats expected = bench.Random(size_t{9} * count);
    Floats actual = bench.Random(expected.size());
    Findings& want = wanted.emplace_back(Findings::None());
    for (uint32_t i = 0; i < expected.size(); ++i) {
      actual[i] = static_cast<float>(RoundTo(bench.type(), expected[i] + actual[i] * noise));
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
    segments.push_back({bench.UploadTyped(expected),
                        bench.UploadTyped(actual),
                        bench.type(),
                        bench.type(),
                        static_cast<uint32_t>(expected.size()),
                        kFirst,
                        {kRelative, kAbsolute}});
  }
  const size_t bytes = segments.size() * sizeof(Findings);
  const CompareTensors op = {bench.Upload(segments), static_cast<int>(segments.size()),
                             static_cast<Findings*>(bench.Output(bytes))};
  ASSIGN_OR_RETURN(const std::vector<std::byte> found, bench.Run(op, op.out, bytes));
  const auto fields = [](const Findings& f) {
    return std::tuple(f.mismatches, f.tolerated, f.first, f.absolute.error, f.absolute.index,
                      f.relative.error, f.relative.index);
  };
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (fields(reinterpret_cast<const Findings*>(found.data())[i]) != fields(wanted[i])) {
      return absl::DataLossError(
          Cat("CompareTensors in ", NameOf(bench.type()), " gave wrong findings for segment ", i));
    }
  }
  return absl::OkStatus();
}

absl::Status SelfTest(Device& device, DType type) {
  OpBench bench(device, DType::kFloat32);
  RETURN_IF_ERROR(CheckEach(bench, {CheckMatMul, CheckBiasActivation}));
  // An error that has crashed the GPU is found by the probe that follows these checks.
  const auto job = [&](std::string_view name, const absl::Status& status) {
    if (!device.info().is_gpu() || status.ok() || absl::IsDeadlineExceeded(status)) return status;
    device.DisableJob(name, Annotate(status, Cat(device.info().id, ": the start-up check failed")));
    return absl::OkStatus();
  };
  absl::Status encoder = CheckEncoder(device, DType::kFloat32);
  if (encoder.ok() && type != DType::kFloat32) encoder = CheckEncoder(device, type);
  RETURN_IF_ERROR(job("embed", encoder));
  OpBench typed(device, type);
  for (OpBench* one : {&bench, &typed}) {
    RETURN_IF_ERROR(job("verify", CheckEach(*one, {CheckCompareTensors})));
    RETURN_IF_ERROR(job("generate", CheckEach(*one, {CheckFillRandom})));
  }
  if (device.info().screening != Screening::kOps) return absl::OkStatus();
  RETURN_IF_ERROR(
      job("search", CheckWithTensorCores(device, [&] { return CheckTopK(bench, 33); })));
  return job("kmeans", CheckKMeans(bench, 33));
}

}  // namespace tercet
