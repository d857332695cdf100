#include <vector>

#include "base/status.h"
#include "kernels/check/op_checks.h"
#include "kernels/random_bits.h"

namespace tercet {

absl::Status CheckFillRandom(OpBench& bench, int count) {
  for (const DType type :
       {DType::kInt8, DType::kUint64, DType::kFloat16, DType::kFloat32, DType::kFloat64}) {
    std::vector<std::byte> expected(count * SizeOf(type));
    FillRandom op = {7,  (uint64_t{1} << 40) + 3, count, type, -0.1, 3.3, ~uint64_t{4},
                     77, expected.data()};
    for (uint64_t i = op.first; i < op.first + count; ++i)
      StoreRandom(op, RandomBlock(op.seed, i / kWordsPerBlock).v[i % kWordsPerBlock], i - op.first);
    op.out = bench.Output(expected.size());
    ASSIGN_OR_RETURN(const std::vector<std::byte> found, bench.Run(op, op.out, expected.size()));
    if (found != expected)
      return absl::DataLossError(
          Cat("FillRandom gave other bits than the host, in ", NameOf(type)));
  }
  return absl::OkStatus();
}

}  // namespace tercet
