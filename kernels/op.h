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
                        CompareTensors, ParseFiles, Rotate, TopK, FillRandom>;

inline constexpr std::array<const char*, std::variant_size_v<Op>> kOpNames = {
    "Copy", "GatherTokens",   "MatMul",     "BiasActivation", "AddNorm", "Attention",
    "Pool", "CompareTensors", "ParseFiles", "Rotate",         "TopK",    "FillRandom"};

// Thread-safe.
struct OpTotals {
  struct Total {
    std::atomic<double> seconds;
    std::atomic<double> operations;  // The multiplications and additions of matrix products.
  };

  void Add(const Op& op, double seconds) {
    Total& total = by_kind[op.index()];
    total.seconds += seconds;
    if (const auto* product = std::get_if<MatMul>(&op))
      total.operations += 2.0 * product->rows * product->inner * product->columns;
    if (const auto* attention = std::get_if<Attention>(&op)) {
      total.operations +=
          4.0 * static_cast<double>(attention->pairs) * attention->heads * attention->head_size;
    }
  }

  std::array<Total, kOpNames.size()> by_kind = {};
};

}  // namespace tercet

#endif  // TERCET_KERNELS_OP_H_
