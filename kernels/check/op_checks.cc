#include "kernels/check/op_checks.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <tuple>
#include <vector>

#include "base/status.h"

namespace tercet {
namespace {

using Floats = std::vector<float>;

double Activate(Activation activation, double x) {
  switch (activation) {
    case Activation::kGelu: return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case Activation::kGeluTanh:
      return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
    case Activation::kRelu: return std::max(x, 0.0);
    default: return x;
  }
}

std::vector<double> Attend(const Floats& qkv, const Floats& bias,
                           const std::vector<int32_t>& offsets, size_t size) {
  const size_t width = bias.size();
  std::vector<double> out(offsets.back() * width);
  for (size_t at = 0; at < out.size(); at += size) {
    const size_t query = at / width;
    const float* head = qkv.data() + at % width;
    const auto end = std::ranges::upper_bound(offsets, static_cast<int32_t>(query));
    double total = 0;
    for (int32_t key = end[-1]; key < *end; ++key) {
      const float* k = head + (3 * key + 1) * width;
      double score = 0;
      for (size_t i = 0; i < size; ++i)
        score += (double{head[3 * query * width + i]} + bias[at % width + i]) * k[i];
      const double weight = std::exp(score / std::sqrt(size));
      total += weight;
      for (size_t i = 0; i < size; ++i) out[at + i] += weight * k[width + i];
    }
    for (size_t i = 0; i < size; ++i) out[at + i] /= total;
  }
  return out;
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

absl::Status CheckAll(Device& device, DType type) {
  OpBench bench(device, type);
  for (const int width : {33, 64}) {  // The kernels for single elements, and for whole packs.
    for (const auto check : {CheckGatherTokens, CheckMatMul, CheckBiasActivation, CheckAddNorm,
                             CheckPool, CheckCompareTensors}) {
      RETURN_IF_ERROR(check(bench, width));
    }
  }
  const auto attention = [&] {
    absl::Status status;
    for (const int head_size : {32, 64, 128}) status.Update(CheckAttention(bench, head_size));
    return status;
  };
  if (absl::Status status = attention(); !absl::IsDataLoss(status) || type == DType::kFloat32)
    return status;
  device.DisableTensorCores();
  return attention();
}

}  // namespace

absl::Status CheckGatherTokens(OpBench& bench, int width) {
  const size_t n = width;
  const std::vector<int32_t> ids = {6, 0, 3, 3, 1};
  const std::vector<int32_t> positions = {0, 1, 2, 0, 1};
  const Floats words = bench.Random(7 * n);
  const Floats places = bench.Random(3 * n);
  std::vector<double> expected(5 * n);
  for (size_t i = 0; i < expected.size(); ++i)
    expected[i] = double{words[ids[i / n] * n + i % n]} + places[positions[i / n] * n + i % n];
  const GatherTokens op = {bench.Upload(ids),
                           bench.Upload(positions),
                           bench.UploadTyped(words),
                           bench.UploadTyped(places),
                           5,
                           width,
                           bench.Output(5 * n * SizeOf(bench.type())),
                           bench.type()};
  return bench.Expect(op, op.out, op.type, expected, 0);
}

absl::Status CheckMatMul(OpBench& bench, int width) {
  constexpr size_t kRows = 17;
  constexpr size_t kColumns = 40;
  const size_t n = width;
  const Floats x = bench.Random(kRows * n);
  const Floats weights = bench.Random(n * kColumns);
  std::vector<double> expected(kRows * kColumns);
  for (size_t i = 0; i < expected.size(); ++i) {
    for (size_t k = 0; k < n; ++k)
      expected[i] += double{x[i / kColumns * n + k]} * weights[k * kColumns + i % kColumns];
  }
  const MatMul op = {bench.UploadTyped(x),
                     bench.UploadTyped(weights),
                     kRows,
                     width,
                     kColumns,
                     bench.Output(expected.size() * SizeOf(bench.type())),
                     bench.type()};
  return bench.Expect(op, op.out, op.type, expected, 5e-5);
}

absl::Status CheckBiasActivation(OpBench& bench, int width) {
  const size_t n = width;
  for (const Activation activation :
       {Activation::kNone, Activation::kGelu, Activation::kGeluTanh, Activation::kRelu}) {
    Floats x = bench.Random(5 * n, 3);
    x.front() = 8192;
    x.back() = -8192;
    const Floats bias = bench.Random(n);
    std::vector<double> expected(x.size());
    for (size_t i = 0; i < x.size(); ++i)
      expected[i] = Activate(activation, double{x[i]} + bias[i % n]);
    const BiasActivation op = {bench.UploadTyped(x), bench.UploadTyped(bias), 5, width, activation,
                               bench.type()};
    RETURN_IF_ERROR(bench.Expect(op, op.x, op.type, expected, 2e-6));
  }
  return absl::OkStatus();
}

absl::Status CheckAddNorm(OpBench& bench, int width) {
  const size_t n = width;
  for (const bool fused : {false, true}) {
    const Floats state =
        bench.Random(5 * n, 1, 50);  // So far from zero that a variance taken in one pass is wrong.
    const Floats update = bench.Random(5 * n);
    const Floats bias = bench.Random(n);
    const Floats scale = bench.Random(n);
    const Floats shift = bench.Random(n);
    std::vector<double> expected;
    for (size_t start = 0; start < state.size(); start += n) {
      std::vector<double> row(n);
      for (size_t i = 0; i < n; ++i)
        row[i] = state[start + i] + (fused ? double{update[start + i]} + bias[i] : 0);
      const double mean = std::accumulate(row.begin(), row.end(), 0.0) / width;
      double variance = 0;
      for (const double value : row) variance += (value - mean) * (value - mean) / width;
      for (size_t i = 0; i < n; ++i)
        expected.push_back((row[i] - mean) / std::sqrt(variance + 1e-3) * scale[i] + shift[i]);
    }
    const AddNorm op = {bench.UploadTyped(state),
                        fused ? bench.UploadTyped(update) : nullptr,
                        fused ? bench.UploadTyped(bias) : nullptr,
                        bench.UploadTyped(scale),
                        bench.UploadTyped(shift),
                        5,
                        width,
                        1e-3,
                        bench.type()};
    RETURN_IF_ERROR(bench.Expect(op, op.state, op.type, expected, 1e-4));
  }
  return absl::OkStatus();
}

absl::Status CheckAttention(OpBench& bench, int head_size) {
  // Lengths on both sides of every kernel's tiles.
  const std::vector<int32_t> offsets = {0, 1, 32, 65, 195, 197};
  const Floats bias = bench.Random(size_t{2} * head_size);
  const Floats qkv = bench.Random(bias.size() * 3 * offsets.back());
  const std::vector<double> expected = Attend(qkv, bias, offsets, head_size);
  const Attention op = {bench.UploadTyped(qkv),
                        bench.UploadTyped(bias),
                        bench.Upload(offsets),
                        5,
                        130,
                        0,
                        2,
                        head_size,
                        bench.Output(expected.size() * SizeOf(bench.type())),
                        bench.type()};
  // Tensor cores also round the queries and the weights.
  return bench.Expect(op, op.out, op.type, expected,
                      2e-5 + std::ldexp(2.0, -FractionBits(op.type)));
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
  std::vector<Segment> segments;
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
  RETURN_IF_ERROR(CheckAll(device, DType::kFloat32));
  return type == DType::kFloat32 ? absl::OkStatus() : CheckAll(device, type);
}

}  // namespace tercet
