#include "engine/collections/search/scan.h"

#include <algorithm>
#include <vector>

#include "base/status.h"

namespace tercet {
namespace {

// A margin for the rounding of unit vectors, of the product with the mean, and of the cosine
// itself.
constexpr float kSlack = 0x1p-20F;
// A block's codes and its bounds stay in the L2 cache, for this many queries at a time.
constexpr size_t kBlockRows = 512;
constexpr size_t kBlockQueries = 48;
// TopK returns this many more than k from each tile, which is enough unless they all tie.
constexpr size_t kExtraCandidates = 6;

void OfferBlock(const SegmentQuery& visit, const QueryCodes::Stats& stats, float shift,
                const RowCodes& codes, Range block, const float* bounds) {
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

// Offers `best`, the result of TopK for the rows of `tile`. If even the last of those could be a
// hit, it offers the tile's other rows too.
void OfferTile(const SegmentQuery& visit, Range tile, std::span<const Scored> best, float error) {
  const Segment* segment = visit.part->segment.get();
  for (const Scored& one : best) {
    if (one.column < 0 || one.score + error < visit.selection->floor()) return;
    visit.selection->Offer({segment, static_cast<uint32_t>(one.column)}, one.score - error,
                           one.score + error);
  }
  std::vector<bool> offered(kTopKTile);
  for (const Scored& one : best) offered[one.column - tile.begin] = true;
  for (uint32_t row = tile.begin; row < tile.end; ++row) {
    if (visit.part->Has(row) && !offered[row - tile.begin])
      visit.selection->Offer({segment, row}, -2, best.back().score + error);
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

absl::Status ScanWithTopK(const Segment& segment, const float* resident,
                          std::span<const SegmentQuery> visits, const Matrix& units,
                          Workspace& workspace) {
  const size_t dimensions = units.dimensions;
  const Pieces tiles = {segment.size(), kTopKTile};
  const size_t words = tiles.number() * kTopKTile / 32;
  // No more than 16 MB of scores exist at a time.
  const Pieces groups = {visits.size(),
                         std::max<size_t>(1, (size_t{1} << 22 >> workspace.halvings()) /
                                                 std::max(32 * words, dimensions))};
  for (size_t g = 0; g < groups.number(); ++g) {
    const std::span<const SegmentQuery> group = visits.subspan(groups[g].begin, groups[g].size());
    size_t k = 0;
    for (const SegmentQuery& visit : group)
      k = std::max(k, std::min(visit.selection->k() + kExtraCandidates, tiles[0].size()));
    const size_t results = group.size() * tiles.number() * k;
    RETURN_IF_ERROR(workspace.Begin(
        {MemoryNeed::Arrays(3, 4 * group.size() * (dimensions + words) + sizeof(Scored) * results),
         sizeof(float) * group.size() * segment.size()}));
    const Staged<float> queries = workspace.Stage<float>(group.size() * dimensions);
    const Staged<uint32_t> hidden = workspace.Stage<uint32_t>(group.size() * words);
    std::fill_n(hidden.host, group.size() * words, 0);
    for (size_t i = 0; i < group.size(); ++i) {
      std::copy_n(units.row(group[i].query), dimensions, queries.host + i * dimensions);
      if (const auto& bits = group[i].part->hidden)
        std::ranges::copy(*bits, hidden.host + i * words);
    }
    workspace.Upload();
    auto* const scores = workspace.Scratch<float>(group.size() * segment.size());
    const Staged<Scored> found = workspace.Stage<Scored>(results);
    const MatMul product = {.x = queries.device,
                            .weights = resident,
                            .rows = static_cast<int>(group.size()),
                            .inner = static_cast<int>(dimensions),
                            .columns = static_cast<int>(segment.size()),
                            .out = scores,
                            .transposed = true};
    workspace.Enqueue(product);
    workspace.Enqueue(TopK{scores, nullptr, hidden.device, product.rows, product.columns,
                           static_cast<int>(k), found.device});
    RETURN_IF_ERROR(workspace.Finish());
    for (size_t task = 0; task < group.size() * tiles.number(); ++task)
      OfferTile(group[task / tiles.number()], tiles[task % tiles.number()],
                {found.host + task * k, k}, DotError(dimensions));
  }
  return absl::OkStatus();
}

}  // namespace tercet
