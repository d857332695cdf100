#include <algorithm>
#include <cmath>
#include <vector>

#include "base/status.h"
#include "kernels/check/op_checks.h"

namespace tercet {

absl::Status CheckTopK(OpBench& bench, int columns) {
  constexpr size_t kRows = 3;
  constexpr int kBest = 5;
  const size_t tiles = TopKTiles(columns);
  for (const bool plain : {true, false}) {
    std::vector<float> scores = bench.Random(kRows * columns, 4);
    std::vector<float> offsets = bench.Random(columns);
    for (auto* values : {&scores, &offsets}) {
      for (float& value : *values) value = std::round(value);  // So that there are ties.
    }
    std::vector<uint32_t> hidden(kRows * tiles * kTopKTile / 32);
    for (uint32_t i = 0; i < hidden.size() && !plain; ++i) hidden[i] = i * 2654435761U;
    const size_t bytes = kRows * tiles * kBest * sizeof(Scored);
    const TopK op = {bench.Upload(scores),
                     plain ? nullptr : bench.Upload(offsets),
                     plain ? nullptr : bench.Upload(hidden),
                     kRows,
                     columns,
                     kBest,
                     static_cast<Scored*>(bench.Output(bytes))};
    ASSIGN_OR_RETURN(const std::vector<std::byte> found, bench.Run(op, op.out, bytes));
    for (size_t i = 0; i < kRows * tiles * kBest; ++i) {
      const size_t row = i / kBest / tiles;
      const int first = static_cast<int>(i / kBest % tiles) * kTopKTile;
      const auto word = [&](int column) -> uint32_t& {
        return hidden[row * tiles * kTopKTile / 32 + column / 32];
      };
      Scored want = {-HUGE_VALF, -1};
      for (int column = first; column < std::min(columns, first + kTopKTile); ++column) {
        const float score = scores[row * columns + column] + (plain ? 0 : offsets[column]);
        if ((word(column) >> column % 32 & 1) == 0 && score > want.score) want = {score, column};
      }
      if (want.column >= 0) word(want.column) |= 1U << want.column % 32;
      const Scored got = reinterpret_cast<const Scored*>(found.data())[i];
      if (got.column != want.column || got.score != want.score) {
        return absl::DataLossError(
            Cat("TopK gave column ", got.column, " for ", want.column, ", at result ", i));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace tercet
