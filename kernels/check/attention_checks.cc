// The checks of Rotate and Attention.

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/status.h"
#include "kernels/check/op_checks.h"

namespace tercet {
namespace {

using Floats = std::vector<float>;

// Rotates the two halves of `head` by the cosines and the sines in `angles`.
template <typename T>
void RotateHead(T* head, const float* angles, size_t half) {
  for (size_t i = 0; i < half; ++i) {
    const T low = head[i];
    head[i] = low * angles[i] - head[half + i] * angles[half + i];
    head[half + i] = head[half + i] * angles[i] + low * angles[half + i];
  }
}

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

// Gives `op` rotations, and applies them to `qkv`.
void AddRotations(OpBench& bench, const std::vector<int32_t>& offsets, Attention& op, Floats& qkv) {
  const size_t half = op.head_size / 2;
  Floats rotations = bench.Random(2 * half * op.tokens, 3);
  for (size_t i = 0; i < rotations.size(); ++i) {
    if (i / half % 2 != 0) continue;
    rotations[i + half] = static_cast<float>(RoundTo(bench.type(), std::sin(rotations[i])));
    rotations[i] = static_cast<float>(RoundTo(bench.type(), std::cos(rotations[i])));
  }
  std::vector<int32_t> positions;
  for (int token = 0; token < op.tokens; ++token) {
    positions.push_back(token - std::ranges::upper_bound(offsets, token)[-1]);
    for (int head = 0; head < op.heads + op.key_heads; ++head) {
      RotateHead(&qkv[2 * half * (token * (op.heads + 2 * op.key_heads) + head)],
                 &rotations[2 * half * positions.back()], half);
    }
  }
  op.rotations = bench.UploadTyped(rotations);
  op.positions = bench.Upload(positions);
}

enum class Extra : uint8_t { kQueryBias, kBothBiases, kRotations };

// Only the shape fields of `op` are set.
absl::Status CheckVariant(OpBench& bench, Attention op, const std::vector<int32_t>& offsets,
                          Extra extra) {
  const size_t size = op.head_size;
  const bool rotates = extra == Extra::kRotations;
  op.tokens = offsets.back();
  AttentionCase in = {bench.Random(op.tokens * size * (op.heads + 2 * op.key_heads)),
                      bench.Random(op.heads * size, rotates ? 0 : 1),
                      bench.Random(BiasIndex(op.heads - 1, kBiasDistance) + 1), offsets};
  op.qkv = bench.UploadTyped(in.qkv);
  if (rotates) AddRotations(bench, offsets, op, in.qkv);
  op.query_bias = rotates ? nullptr : bench.UploadTyped(in.query_bias);
  op.distance_bias = extra == Extra::kBothBiases ? bench.UploadTyped(in.distance_bias) : nullptr;
  op.offsets = bench.Upload(offsets);
  op.sequences = static_cast<int>(offsets.size()) - 1;
  op.tile_count = ListQueryTiles(offsets.data(), op.sequences, nullptr);
  std::vector<QueryTile> tiles(op.tile_count);
  ListQueryTiles(offsets.data(), op.sequences, tiles.data());
  op.tiles = bench.Upload(tiles);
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
                               {0, 1, 32, 65, 195, 197}, Extra::kQueryBias));
  RETURN_IF_ERROR(CheckVariant(bench,
                               {.heads = 4, .key_heads = 2, .head_size = head_size, .ahead = 0},
                               {0, 3, 20}, Extra::kQueryBias));
  if (head_size % 2 == 0) {
    RETURN_IF_ERROR(CheckVariant(
        bench, {.heads = 1, .key_heads = 1, .head_size = head_size, .behind = 20, .ahead = 20},
        {0, 3, 173}, Extra::kRotations));
  }
  return CheckVariant(
      bench, {.heads = 2, .key_heads = 1, .head_size = head_size, .behind = 5, .ahead = 130},
      {0, 2, 136}, Extra::kBothBiases);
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
      RotateHead(x, &rotations[positions[head / 4] * size], half);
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
