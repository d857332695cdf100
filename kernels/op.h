// The ops that a stream takes, and the time that each kind has taken.

#ifndef TERCET_KERNELS_OP_H_
#define TERCET_KERNELS_OP_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <variant>

#include "kernels/ops/add_norm.h"
#include "kernels/ops/attention.h"
#include "kernels/ops/bias_activation.h"
#include "kernels/ops/compare_tensors.h"
#include "kernels/ops/copy.h"
#include "kernels/ops/fill_random.h"
#include "kernels/ops/gather_tokens.h"
#include "kernels/ops/k_means.h"
#include "kernels/ops/mat_mul.h"
#include "kernels/ops/parse_files.h"
#include "kernels/ops/pool.h"
#include "kernels/ops/rotate.h"
#include "kernels/ops/top_k.h"

namespace tercet {

// An op's pointers are to its device's memory, aligned to 16 bytes, and its sizes
// are at least 1. Its `type` is that of its untyped arrays: float32, or on a GPU
// also float16 or bfloat16. Sums are always taken in float32.
using Op = std::variant<Copy, GatherTokens, MatMul, BiasActivation, AddNorm, Attention, Pool,
                        CompareTensors, ParseFiles, Rotate, TopK, FillRandom, KMeansStep>;

inline constexpr std::array<const char*, std::variant_size_v<Op>> kOpNames = {
    "Copy",           "GatherTokens", "MatMul", "BiasActivation", "AddNorm",    "Attention", "Pool",
    "CompareTensors", "ParseFiles",   "Rotate", "TopK",           "FillRandom", "KMeans"};

struct Work {
  double operations = 0;
  double bytes = 0;
};

inline double Bytes(double rows, double columns, DType type) {
  return rows * columns * static_cast<double>(SizeOf(type));
}

inline Work WorkOf(const auto& /*op*/) { return {}; }
inline Work WorkOf(const MatMul& op) {
  return {2.0 * op.rows * op.inner * op.columns,
          Bytes(op.rows + op.columns, op.inner, op.type) +
              Bytes(op.rows, op.columns, op.type) * (op.accumulate ? 2 : 1)};
}
inline Work WorkOf(const Attention& op) {
  return {4.0 * static_cast<double>(op.pairs) * op.heads * op.head_size,
          Bytes(op.tokens, 2.0 * (op.heads + op.key_heads) * op.head_size, op.type)};
}
inline Work WorkOf(const BiasActivation& op) {
  return {0, Bytes(op.rows, op.width, op.type) * (op.gated ? 3 : 2)};
}
inline Work WorkOf(const AddNorm& op) { return {0, 2 * Bytes(op.rows, op.width, op.type)}; }
inline Work WorkOf(const TopK& op) {
  const double bytes = Bytes(1.0 * op.groups * kGroupRows, op.dimensions, DType::kFloat16);
  return {bytes * op.query_count, bytes};
}

// Thread-safe.
struct OpTotals {
  struct Total {
    std::atomic<double> seconds;
    std::atomic<double> operations;  // The multiplications and additions of matrix products.
    std::atomic<double> bytes;       // The least that an encoder's ops, and TopK, read and write.
  };

  void Add(const Op& op, double seconds) {
    const Work work = std::visit([](const auto& one) { return WorkOf(one); }, op);
    Total& total = by_kind[op.index()];
    total.seconds += seconds;
    total.operations += work.operations;
    total.bytes += work.bytes;
  }

  std::array<Total, kOpNames.size()> by_kind = {};
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OP_H_
