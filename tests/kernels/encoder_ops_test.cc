// The ops of the encoders, each against a plain loop in double precision.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "hwy/targets.h"
#include "tests/support/op_test.h"

namespace tercet {
namespace {

// A NaN fails, since it is near nothing.
testing::AssertionResult Near(const std::vector<float>& actual, const std::vector<double>& expected,
                              double tolerance) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (size_t i = 0; i < actual.size(); ++i) {
    if (!(std::abs(actual[i] - expected[i]) <= tolerance * (1 + std::abs(expected[i])))) {
      return testing::AssertionFailure()
             << "element " << i << " is " << actual[i] << ", not " << expected[i];
    }
  }
  return testing::AssertionSuccess();
}

TEST(NearTest, RefusesNanAndDistantValues) {
  EXPECT_TRUE(Near({1, -2}, {1, -2.000001}, 1e-6));
  EXPECT_FALSE(Near({NAN}, {1}, 1));
  EXPECT_FALSE(Near({-1}, {-2}, 1e-3));
  EXPECT_FALSE(Near({}, {0}, 1));
}

class EncoderOpsTest : public OpTest {
 protected:
  // Widths around a warp and a vector, on each instruction set that the CPU has.
  template <typename Body>
  void ForEachWidth(const Body& body) {
    const std::vector<int64_t> targets =
        GetParam() == "cpu" ? hwy::SupportedAndGeneratedTargets() : std::vector<int64_t>{0};
    for (const int64_t target : targets) {
      hwy::SetSupportedTargetsForTest(target);
      for (const int width : {1, 31, 32, 33, 64, 100, 128}) {
        SCOPED_TRACE(testing::Message() << "width " << width << ", Highway target " << target);
        body(width, static_cast<size_t>(width));
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  }
};
TERCET_ON_EVERY_BACK_END(EncoderOpsTest);

TEST_P(EncoderOpsTest, GatherTokens) {
  ForEachWidth([&](int width, size_t n) {
    const std::vector<int32_t> ids = {6, 0, 3, 3, 1};
    const std::vector<int32_t> positions = {0, 1, 2, 0, 1};
    const std::vector<float> words = Random(7 * n);
    const std::vector<float> places = Random(3 * n);
    std::vector<double> expected(5 * n);
    for (size_t i = 0; i < expected.size(); ++i)
      expected[i] = double{words[ids[i / n] * n + i % n]} + places[positions[i / n] * n + i % n];
    const GatherTokens op = {Upload(ids), Upload(positions),   Upload(words), Upload(places), 5,
                             width,       Output<float>(5 * n)};
    EXPECT_TRUE(Near(Run(op, op.out, 5 * n), expected, 1e-7));
  });
}

TEST_P(EncoderOpsTest, MatMul) {
  ForEachWidth([&](int inner, size_t n) {
    constexpr size_t kRows = 17;
    constexpr size_t kColumns = 40;
    const std::vector<float> x = Random(kRows * n);
    const std::vector<float> weights = Random(n * kColumns);
    std::vector<double> expected(kRows * kColumns);
    for (size_t i = 0; i < expected.size(); ++i) {
      for (size_t k = 0; k < n; ++k)
        expected[i] += double{x[i / kColumns * n + k]} * weights[k * kColumns + i % kColumns];
    }
    const MatMul op = {Upload(x), Upload(weights), kRows,
                       inner,     kColumns,        Output<float>(expected.size())};
    EXPECT_TRUE(Near(Run(op, op.out, expected.size()), expected, 2e-5));
  });
}

double Activate(Activation activation, double x) {
  switch (activation) {
    case Activation::kGelu: return x * (1 + std::erf(x / std::sqrt(2))) / 2;
    case Activation::kGeluTanh:
      return x * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))) / 2;
    case Activation::kRelu: return std::max(x, 0.0);
    default: return x;
  }
}

TEST_P(EncoderOpsTest, BiasActivation) {
  ForEachWidth([&](int width, size_t n) {
    for (const Activation activation :
         {Activation::kNone, Activation::kGelu, Activation::kGeluTanh, Activation::kRelu}) {
      std::vector<float> x = Random(5 * n, 3);
      x.front() = 1e4;
      x.back() = -1e4;
      const std::vector<float> bias = Random(n);
      std::vector<double> expected(x.size());
      for (size_t i = 0; i < x.size(); ++i)
        expected[i] = Activate(activation, double{x[i]} + bias[i % n]);
      const BiasActivation op = {Upload(x), Upload(bias), 5, width, activation};
      EXPECT_TRUE(Near(Run(op, op.x, x.size()), expected, 1e-6));
    }
  });
}

TEST_P(EncoderOpsTest, AddNorm) {
  ForEachWidth([&](int width, size_t n) {
    for (const bool fused : {false, true}) {
      std::vector<float> state = Random(5 * n);
      for (float& value : state) value += 50;  // Breaks a variance taken in one pass.
      const std::vector<float> update = Random(5 * n);
      const std::vector<float> bias = Random(n);
      const std::vector<float> scale = Random(n);
      const std::vector<float> shift = Random(n);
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
      const AddNorm op = {Upload(state),
                          fused ? Upload(update) : nullptr,
                          fused ? Upload(bias) : nullptr,
                          Upload(scale),
                          Upload(shift),
                          5,
                          width,
                          1e-3};
      EXPECT_TRUE(Near(Run(op, op.state, state.size()), expected, 1e-4));
    }
  });
}

std::vector<double> Attend(const std::vector<float>& qkv, const std::vector<int32_t>& offsets,
                           size_t heads, size_t size) {
  const size_t width = heads * size;
  std::vector<double> out(offsets.back() * width);
  for (size_t at = 0; at < out.size(); at += size) {
    const size_t query = at / width;
    const float* head = qkv.data() + at % width;
    const auto end = std::ranges::upper_bound(offsets, static_cast<int32_t>(query));
    double total = 0;
    for (int32_t key = end[-1]; key < *end; ++key) {
      const float* k = head + (3 * key + 1) * width;
      const double weight = std::exp(
          std::inner_product(k, k + size, head + 3 * query * width, 0.0) / std::sqrt(size));
      total += weight;
      for (size_t i = 0; i < size; ++i) out[at + i] += weight * k[width + i];
    }
    for (size_t i = 0; i < size; ++i) out[at + i] /= total;
  }
  return out;
}

TEST_P(EncoderOpsTest, Attention) {
  ForEachWidth([&](int head_size, size_t n) {
    const std::vector<int32_t> offsets = {0, 1, 32, 65, 195, 197};
    const std::vector<float> qkv = Random(n * 2 * 3 * offsets.back(), 2);
    const std::vector<double> expected = Attend(qkv, offsets, 2, n);
    const Attention op = {
        Upload(qkv), Upload(offsets), 5, 130, 2, head_size, Output<float>(expected.size())};
    EXPECT_TRUE(Near(Run(op, op.out, expected.size()), expected, 3e-5));
  });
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

TEST_P(EncoderOpsTest, Pool) {
  const std::vector<int32_t> offsets = {0, 1, 1, 4, 6, 9};
  const std::vector<int32_t> indices = {8, 0, 0, 3, 2, 7, 1, 1, 5};
  ForEachWidth([&](int width, size_t n) {
    for (int variant = 0; variant < 20; ++variant) {
      const auto pooling = static_cast<Pooling>(variant / 4);
      const bool normalize = (variant & 1) != 0;
      const bool indirect = (variant & 2) != 0;
      const std::vector<float> rows = Random(9 * n);
      const std::vector<float> factors = Random(9);
      std::vector<double> expected;
      for (size_t s = 0; s < 5; ++s) {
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
      const Pool op = {Upload(rows),
                       indirect ? Upload(indices) : nullptr,
                       indirect ? Upload(factors) : nullptr,
                       Upload(offsets),
                       5,
                       width,
                       pooling,
                       normalize,
                       Output<float>(5 * n)};
      EXPECT_TRUE(Near(Run(op, op.out, 5 * n), expected, 1e-6)) << "variant " << variant;
    }
  });
}

}  // namespace
}  // namespace tercet
