// The checks of Rotate and Attention.

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/status.h"
#include "kernels/check/op_checks.h"

namespace tercet {
namespace {

using Floats = std::vector<float>;

struct AttentionCase {
  Floats qkv;
  Floats query_bias;
  Floats distance_bias;
  std::vector<int32_t> offsets;
};

std::vector<double> Attend(const Attention& op, const AttentionCase& in) {
  const size_t size = op.head_size;
  const size_t stride = (op.heads + 2 * op.key_heads) * size;
  std::vector<double> out(in.offsets.back() * size * op.heads);
  for (size_t at = 0; at < out.size(); at += size) {
    const int query = static_cast<int>(at / size / op.heads);
    const int head = static_cast<int>(at / size % op.heads);
    const float* q = &in.qkv[query * stride + head * size];
    const auto end = std::ranges::upper_bound(in.offsets, query);
    double total = 0;
    for (int key = end[-1]; key < *end; ++key) {
      if (query - key > op.behind || key - query > op.ahead) continue;
      const float* k = &in.qkv[key * stride + (op.heads + head * op.key_heads / op.heads) * size];
      double score = 0;
      for (size_t i = 0; i < size; ++i)
        score += (double{q[i]} + in.query_bias[head * size + i]) * k[i];
      score /= std::sqrt(size);
      if (op.distance_bias != nullptr) score += in.distance_bias[BiasIndex(head, key - query)];
      const double weight = std::exp(score);
      total += weight;
      for (size_t i = 0; i < size; ++i) out[at + i] += weight * k[op.key_heads * size + i];
    }
    for (size_t i = 0; i < size; ++i) out[at + i] /= total;
  }
  return out;
}

// Only the shape fields of `op` are set.
absl::Status CheckVariant(OpBench& bench, Attention op, const std::vector<int32_t>& offsets,
                          bool biased) {
  const size_t size = op.head_size;
  const AttentionCase in = {bench.Random(offsets.back() * size * (op.heads + 2 * op.key_heads)),
                            bench.Random(op.heads * size),
                            bench.Random(BiasIndex(op.heads - 1, kBiasDistance) + 1), offsets};
  op.qkv = bench.UploadTyped(in.qkv);
  op.query_bias = bench.UploadTyped(in.query_bias);
  op.distance_bias = biased ? bench.UploadTyped(in.distance_bias) : nullptr;
  op.offsets = bench.Upload(offsets);
  op.sequences = static_cast<int>(offsets.size()) - 1;
  for (int i = 0; i < op.sequences; ++i)
    op.max_length = std::max(op.max_length, offsets[i + 1] - offsets[i]);
  op.type = bench.type();
  const std::vector<double> expected = Attend(op, in);
  op.out = bench.Output(expected.size() * SizeOf(op.type));
  // Tensor cores also round the queries and the weights.
  return bench.Expect(op, op.out, op.type, expected,
                      2e-5 + std::ldexp(2.0, -FractionBits(op.type)));
}

}  // namespace

absl::Status CheckAttention(OpBench& bench, int head_size) {
  // Lengths on both sides of every kernel's tiles.
  RETURN_IF_ERROR(CheckVariant(bench, {.heads = 2, .key_heads = 2, .head_size = head_size},
                               {0, 1, 32, 65, 195, 197}, false));
  RETURN_IF_ERROR(CheckVariant(
      bench, {.heads = 4, .key_heads = 2, .head_size = head_size, .ahead = 0}, {0, 3, 20}, false));
  return CheckVariant(
      bench, {.heads = 2, .key_heads = 1, .head_size = head_size, .behind = 5, .ahead = 130},
      {0, 2, 136}, true);
}

absl::Status CheckRotate(OpBench& bench, int half_head_size) {
  const size_t half = half_head_size;
  const size_t size = 2 * half;
  const std::vector<int32_t> positions = {0, 2, 1};
  for (const bool normed : {false, true}) {
    // Each token has two heads of queries, one of keys and one of values.
    const Floats qkv = bench.Random(positions.size() * 4 * size);
    const Floats rotations = bench.Random(3 * size);
    const Floats scales = bench.Random(2 * size);
    std::vector<double> expected(qkv.begin(), qkv.end());
    for (size_t head = 0; head < qkv.size() / size; ++head) {
      if (head % 4 == 3) continue;
      double* x = &expected[head * size];
      double squares = 0;
      for (size_t i = 0; i < size; ++i) squares += x[i] * x[i] / static_cast<double>(size);
      for (size_t i = 0; i < size && normed; ++i)
        x[i] *= scales[head % 4 / 2 * size + i] / std::sqrt(squares + 1e-3);
      const float* turn = &rotations[positions[head / 4] * size];
      for (size_t i = 0; i < half; ++i) {
        const double low = x[i];
        x[i] = low * turn[i] - x[half + i] * turn[half + i];
        x[half + i] = x[half + i] * turn[i] + low * turn[half + i];
      }
    }
    const Rotate op = {bench.UploadTyped(qkv),
                       bench.Upload(positions),
                       bench.UploadTyped(rotations),
                       normed ? bench.UploadTyped(scales) : nullptr,
                       1e-3,
                       3,
                       2,
                       1,
                       2 * half_head_size,
                       bench.type()};
    RETURN_IF_ERROR(bench.Expect(op, op.qkv, op.type, expected, 1e-5));
  }
  return absl::OkStatus();
}

}  // namespace tercet
