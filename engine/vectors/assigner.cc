#include "engine/vectors/assigner.h"

#include <algorithm>

#include "base/status.h"

namespace tercet {
namespace {

// How many centroids TopK returns from each tile. Three are seldom all too close to tell apart.
constexpr size_t kRunnersUp = 3;

// The points in a piece, chosen so that it takes some milliseconds, and its scores some megabytes.
size_t PieceSize(size_t k, size_t dimensions) {
  return std::clamp<size_t>((size_t{1} << 30) / (k * std::max<size_t>(dimensions, 512)), 24, 4096);
}

}  // namespace

Assigner::Assigner(const Points& points, size_t k)
    : points_(points),
      k_(k),
      pieces_{points.rows.size(), PieceSize(k, points.dimensions)},
      point_codes_(points.rows.size(), points.dimensions),
      copies_(pieces_.number()),
      centred_(k * points.dimensions),
      codes_(k, points.dimensions) {}

bool Assigner::Prepare(size_t piece) {
  std::vector<float> centred(points_.dimensions);
  for (size_t row = pieces_[piece].begin; row < pieces_[piece].end; ++row) {
    points_.Centred(points_.rows[row], centred.data());
    point_codes_.Set(row, centred.data());
    if (!(point_codes_.stats[row].norm < 1e15F)) return false;
  }
  return true;
}

void Assigner::SetCentroids(const Matrix& centroids) {
  centroids_ = &centroids;
  for (size_t i = 0; i < k_; ++i)
    points_.Encode(centroids.row(i), i, codes_, &centred_[i * points_.dimensions]);
  longest_ = std::ranges::max(codes_.norms);
}

absl::Status Assigner::Assign(Item& item, Workspace& workspace, std::span<int32_t> labels) {
  const Range rows = pieces_[item.index];
  if (workspace.device().info().screening == Screening::kInt8) {
    AssignWithInt8(rows, labels);
    return absl::OkStatus();
  }
  const auto fill = [&](size_t row, float* out) {
    points_.Centred(points_.rows[rows.begin + row], out);
  };
  ASSIGN_OR_RETURN(const float* resident,
                   copies_[item.index].On(workspace, rows.size(), points_.dimensions, fill));
  if (resident != nullptr) return AssignWithTopK(rows, resident, workspace, labels);
  item.fallback = kNoRoomOnGpu;
  return absl::OkStatus();
}

int32_t Assigner::Nearest(size_t row, std::span<const uint32_t> candidates) const {
  if (candidates.size() == 1) return static_cast<int32_t>(candidates[0]);
  std::pair<float, uint32_t> first = {HUGE_VALF, 0};
  float second = HUGE_VALF;
  for (const uint32_t i : candidates) {
    const float rough =
        RoughSquaredDistance(points_.rows[row], centroids_->row(i), points_.dimensions);
    second = std::min(second, std::max(rough, first.first));
    first = std::min(first, {rough, i});
  }
  if (second > first.first * (1 + 3 * DotError(points_.dimensions)) + 1e-29F)
    return static_cast<int32_t>(first.second);
  std::pair<double, uint32_t> best = {HUGE_VAL, 0};
  for (const uint32_t i : candidates)
    best = std::min(best, {points_.Distance(row, centroids_->row(i)), i});
  return static_cast<int32_t>(best.second);
}

void Assigner::AssignWithInt8(Range rows, std::span<int32_t> labels) const {
  constexpr size_t kBlock = 48;
  std::vector<float> bounds(kBlock * k_);
  std::vector<uint32_t> candidates(kBlock * k_);
  for (size_t first = rows.begin; first < rows.end; first += kBlock) {
    const Range block = {first, std::min(rows.end, first + kBlock)};
    BoundDotProducts(point_codes_, block, codes_, {0, k_}, bounds.data());
    size_t ends[kBlock + 1] = {};
    for (size_t i = 0; i < block.size(); ++i) {
      const std::span<const float> own(&bounds[i * k_], k_);
      const QueryCodes::Stats& point = point_codes_.stats[first + i];
      const size_t best = FindGreatest(own);
      const float floor =
          own[best] - 2 * (BoundError(point, codes_, best) + RoundingSlack(point.norm, longest_));
      ends[i + 1] = ends[i] + FindAtLeast(own, floor, &candidates[ends[i]]);
      if (ends[i + 1] > ends[i] + 1) Prefetch(points_.rows[first + i], points_.dimensions);
    }
    for (size_t i = 0; i < block.size(); ++i)
      labels[first + i] = Nearest(first + i, {&candidates[ends[i]], ends[i + 1] - ends[i]});
  }
}

absl::Status Assigner::AssignWithTopK(Range rows, const float* resident, Workspace& workspace,
                                      std::span<int32_t> labels) const {
  const int count = static_cast<int>(rows.size());
  const int k = static_cast<int>(k_);
  const size_t each = TopKTiles(k) * kRunnersUp;
  RETURN_IF_ERROR(workspace.Begin({MemoryNeed::Arrays(3, sizeof(float) * (centred_.size() + k_) +
                                                             sizeof(Scored) * count * each),
                                   sizeof(float) * count * k_}));
  const Staged<float> centroids = workspace.Stage<float>(centred_.size());
  const Staged<float> offsets = workspace.Stage<float>(k_);
  std::ranges::copy(centred_, centroids.host);
  std::copy_n(codes_.offsets.begin(), k_, offsets.host);
  workspace.Upload();
  auto* const scores = workspace.Scratch<float>(count * k_);
  const Staged<Scored> found = workspace.Stage<Scored>(count * each);
  workspace.Enqueue(MatMul{.x = resident,
                           .weights = centroids.device,
                           .rows = count,
                           .inner = static_cast<int>(points_.dimensions),
                           .columns = k,
                           .out = scores,
                           .transposed = true});
  workspace.Enqueue(TopK{scores, offsets.device, nullptr, count, k, kRunnersUp, found.device});
  RETURN_IF_ERROR(workspace.Finish());

  std::vector<uint32_t> candidates;
  for (size_t row = rows.begin; row < rows.end; ++row) {
    const std::span<const Scored> own(found.host + (row - rows.begin) * each, each);
    const float norm = point_codes_.stats[row].norm;
    const float error =
        DotError(points_.dimensions) * norm * longest_ + RoundingSlack(norm, longest_);
    const float floor = std::ranges::max(own, {}, &Scored::score).score - 2 * error;
    candidates.clear();
    for (size_t i = 0; i < each; ++i) {
      if (own[i].score < floor) continue;
      candidates.push_back(own[i].column);
      if ((i + 1) % kRunnersUp != 0) continue;
      // The tile's last result is still a candidate, so the rest of the tile may be too.
      const Range tile = Pieces{k_, kTopKTile}[i / kRunnersUp];
      for (size_t column = tile.begin; column < tile.end; ++column) candidates.push_back(column);
    }
    labels[row] = Nearest(row, candidates);
  }
  return absl::OkStatus();
}

}  // namespace tercet
