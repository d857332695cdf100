#include "engine/collections/search/scan.h"

#include <algorithm>
#include <vector>

namespace tercet {
namespace {

// A margin for the rounding of unit vectors, of the product with the mean, and of the cosine
// itself.
constexpr float kSlack = 0x1p-20F;
// A block's codes and its bounds stay in the L2 cache, for this many queries at a time.
constexpr size_t kBlockRows = 512;
constexpr size_t kBlockQueries = 48;

void OfferBlock(const SegmentQuery& visit, const QueryCodes::Stats& stats, float shift,
                const RowCodes& codes, Range block, const float* bounds) {
  // Ties make this far slower than the batch's cost foresaw.
  if (visit.cancelled != nullptr && *visit.cancelled) return;
  Selection& selection = *visit.selection;
  uint32_t places[kBlockRows];
  const size_t found =
      FindAtLeast({bounds, block.size()}, selection.floor() - shift - 2 * kSlack, places);
  if (found == 0) return;
  const std::lock_guard lock(selection.mutex());
  for (const uint32_t place : std::span(places, found)) {
    const auto row = static_cast<uint32_t>(block.begin + place);
    if (!visit.part->Has(row)) continue;
    const float high = bounds[place] + shift;
    selection.Offer({visit.part->segment.get(), row},
                    high - 2 * BoundError(stats, codes, row) - kSlack, high + kSlack);
  }
}

}  // namespace

void ScanWithInt8(const Segment& segment, std::span<const SegmentQuery> visits, const Matrix& units,
                  const QueryCodes& codes, Workspace& workspace) {
  const Segment::Codes& rows = segment.codes();
  QueryCodes queries(visits.size(), units.dimensions);
  std::vector<float> shifts(visits.size());
  for (size_t i = 0; i < visits.size(); ++i) {
    queries.Set(i, codes, visits[i].query);
    shifts[i] =
        static_cast<float>(Dot(units.row(visits[i].query), rows.mean.data(), units.dimensions));
  }
  const Pieces blocks = {segment.size(), kBlockRows};
  const Pieces groups = {visits.size(), kBlockQueries};
  workspace.ParallelFor(blocks.number(), [&](size_t begin, size_t end) {
    alignas(64) float bounds[kBlockQueries * kBlockRows];
    for (size_t task = begin * groups.number(); task < end * groups.number(); ++task) {
      const Range block = blocks[task / groups.number()];
      const Range group = groups[task % groups.number()];
      BoundDotProducts(queries, group, rows.rows, block, bounds);
      for (size_t i = group.begin; i < group.end; ++i)
        OfferBlock(visits[i], queries.stats[i], shifts[i], rows.rows, block,
                   bounds + (i - group.begin) * block.size());
    }
  });
}

}  // namespace tercet
