#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

#include "base/status.h"
#include "kernels/check/op_checks.h"

namespace tercet {
namespace {

struct UnitVectors {
  UnitVectors(OpBench& bench, int count, int dimensions)
      : packed(AlignUp(count, kGroupRows) * PaddedDimensions(dimensions)) {
    for (int row = 0; row < count; ++row) {
      std::vector<float>& vector = rows.emplace_back(bench.Random(dimensions));
      const float norm =
          std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
      for (float& value : vector) value /= norm;
      PackRow(vector.data(), dimensions, row, packed.data());
    }
  }

  std::vector<std::vector<float>> rows;
  std::vector<uint16_t> packed;
};

// `exact` has each row's product, or minus infinity for a row to pass over.
absl::Status CheckQuery(const TopK& op, const std::vector<double>& exact, float least,
                        std::span<const Scored> found, const uint32_t* marked) {
  std::vector<double> sorted = exact;
  std::ranges::sort(sorted, std::greater());
  const double error = HalfDotError(op.dimensions);
  std::vector<bool> listed(exact.size());
  for (const Scored& one : found) {
    if (static_cast<size_t>(one.row) >= exact.size() || listed[one.row] ||
        !(std::abs(one.score - exact[one.row]) <= error))
      return absl::DataLossError(Cat("TopK gave ", one.score, " for row ", one.row));
    listed[one.row] = true;
  }
  for (size_t row = 0; row < exact.size(); ++row) {
    const size_t group = row / kGroupRows;
    if (exact[row] >= std::max<double>(sorted[op.k - 1], least) &&
        !(listed[row] && (marked[group / 32] >> group % 32 & 1) != 0))
      return absl::DataLossError(Cat("TopK missed row ", row));
  }

  // It must also leave out the rows that are well below the k-th best group.
  std::vector<double> maxima(op.groups, -HUGE_VAL);
  for (size_t row = 0; row < exact.size(); ++row)
    maxima[row / kGroupRows] = std::max(maxima[row / kGroupRows], exact[row]);
  std::ranges::sort(maxima, std::greater());
  for (const Scored& one : found) {
    if (exact[one.row] < std::max<double>(maxima[op.k - 1], least) - 5 * error)
      return absl::DataLossError(
          Cat("TopK kept row ", one.row, ", which cannot be among the best"));
  }
  return absl::OkStatus();
}

absl::Status CheckQueries(OpBench& bench, int dimensions, int count) {
  constexpr int kRows[] = {70, 97};
  constexpr int kGroups = 7;
  constexpr size_t kCapacity = size_t{kGroups} * kGroupRows;
  const UnitVectors parts[] = {{bench, kRows[0], dimensions}, {bench, kRows[1], dimensions}};
  const UnitVectors queries(bench, count, dimensions);
  const std::vector<uint32_t> hidden = {0x9E3779B1, 0xFFFFFFFF, 0x85EBCA6B, 0};
  std::vector<float> least(count, -2);
  least.back() = 0.4F;
  const std::vector<PackedRows> on_device = {
      {bench.Upload(parts[0].packed), nullptr, kRows[0], 0},
      {bench.Upload(parts[1].packed), bench.Upload(hidden), kRows[1], 3}};

  // The three results share one array, since OpBench::Run downloads only one.
  const size_t words = (2 * kCapacity + 2) * count;
  auto* const out = static_cast<uint32_t*>(bench.Output(4 * words));
  if (out == nullptr) return bench.Finish();
  const size_t counts_at = 2 * kCapacity * count;
  const TopK op = {bench.Upload(on_device),
                   bench.Upload(queries.packed),
                   bench.Upload(least),
                   2,
                   kGroups,
                   count,
                   PaddedDimensions(dimensions),
                   /*k=*/3,
                   kCapacity,
                   static_cast<float*>(bench.Output(sizeof(float) * count * kGroups)),
                   out + counts_at,
                   reinterpret_cast<Scored*>(out),
                   out + counts_at + count};
  ASSIGN_OR_RETURN(const std::vector<std::byte> bytes, bench.Run(op, out, 4 * words));
  const auto* const counts = reinterpret_cast<const uint32_t*>(bytes.data()) + counts_at;

  for (int query = 0; query < count; ++query) {
    std::vector<double> exact(kCapacity, -HUGE_VAL);
    for (int part = 0; part < 2; ++part) {
      for (int row = 0; row < kRows[part]; ++row) {
        if (part == 1 && (hidden[row / 32] >> row % 32 & 1) != 0) continue;
        const std::vector<float>& x = parts[part].rows[row];
        exact[on_device[part].first_group * kGroupRows + row] =
            std::inner_product(x.begin(), x.end(), queries.rows[query].begin(), 0.0);
      }
    }
    if (counts[query] > kCapacity) return absl::DataLossError("TopK counted too many rows");
    const std::span found(reinterpret_cast<const Scored*>(bytes.data()) + query * kCapacity,
                          counts[query]);
    RETURN_IF_ERROR(CheckQuery(op, exact, least[query], found, counts + count + query));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckTopK(OpBench& bench, int dimensions) {
  // A few queries and many have a kernel each.
  RETURN_IF_ERROR(CheckQueries(bench, dimensions, 2));
  return CheckQueries(bench, dimensions, 19);
}

}  // namespace tercet
