#include "engine/vectors/seeding.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/ops/k_means.h"

namespace tercet {

SeedingDraws::SeedingDraws(size_t points, size_t k, uint64_t seed)
    : trials(2 + static_cast<size_t>(std::log(k))), random_(seed) {
  const size_t wanted = std::min(points, std::max<size_t>(4096, 16 * k));
  for (size_t row = 0; row < points; ++row) {
    if (UniformBelow(points - row) < wanted - sample.size())
      sample.push_back(static_cast<int32_t>(row));
  }
  first = UniformBelow(sample.size());
}

Seeding::Seeding(const Points& points, size_t k, uint64_t seed)
    : points_(points),
      k_(k),
      draws_(points.rows.size(), k, seed),
      codes_(sample_.size(), points.dimensions),
      nearest_(sample_.size(), HUGE_VAL) {}

bool Seeding::Continue() {
  const size_t dimensions = points_.dimensions;
  if (encoded_ < sample_.size()) {
    std::vector<float> centred(dimensions);
    for (size_t work = 0; work < (1 << 22) && encoded_ < sample_.size();
         work += dimensions, ++encoded_)
      points_.Encode(points_.rows[sample_[encoded_]], encoded_, codes_, centred.data());
    return true;
  }
  for (size_t work = 0; work < (1 << 25) && chosen_.size() < k_;
       work += sample_.size() * (dimensions + 64))
    ChooseNext();
  return chosen_.size() < k_;
}

std::vector<size_t> Seeding::DrawTrials() {
  if (chosen_.empty()) return {static_cast<size_t>(sample_[draws_.first])};
  std::vector<double> run_sums(Pieces{nearest_.size(), kSeedingRun}.number());
  for (size_t i = 0; i < nearest_.size(); ++i) run_sums[i / kSeedingRun] += nearest_[i];
  std::vector<size_t> rows(draws_.trials);
  for (size_t& row : rows) {
    row = sample_[DrawByWeight(nearest_.data(), run_sums.data(), static_cast<int>(nearest_.size()),
                               draws_.Uniform())];
  }
  return rows;
}

void Seeding::ChooseNext() {
  const std::vector<size_t> trials = DrawTrials();
  const size_t count = sample_.size();
  QueryCodes queries(trials.size(), points_.dimensions);
  std::vector<float> centred(points_.dimensions);
  for (size_t i = 0; i < trials.size(); ++i) {
    points_.Centred(points_.rows[trials[i]], centred.data());
    queries.Set(i, centred.data());
  }
  std::vector<float> bounds(trials.size() * count);
  BoundDotProducts(queries, {0, trials.size()}, codes_, {0, count}, bounds.data());

  std::vector<Gain> best;
  double best_total = -1;
  size_t best_row = 0;
  for (size_t i = 0; i < trials.size(); ++i) {
    const double squares = points_.Distance(trials[i], points_.centre.data());
    std::vector<Gain> gains;
    double total = 0;
    double in_run = 0;
    for (uint32_t member = 0; member < count; ++member) {
      if (member % kSeedingRun == 0) total += std::exchange(in_run, 0);
      const float bound =
          bounds[i * count + member] + RoundingSlack(queries.stats[i].norm, codes_.norms[member]);
      if (squares - 2.0 * bound >= nearest_[member]) continue;
      const float* const trial = points_.rows[trials[i]];
      const float rough =
          RoughSquaredDistance(points_.rows[sample_[member]], trial, points_.dimensions);
      if (!MayBeNearer(rough, static_cast<int>(points_.dimensions), nearest_[member])) continue;
      const double distance = points_.Distance(sample_[member], trial);
      if (distance >= nearest_[member]) continue;
      gains.push_back({member, distance});
      in_run += nearest_[member] - distance;
    }
    total += in_run;
    if (total <= best_total) continue;
    best.swap(gains);
    best_total = total;
    best_row = trials[i];
  }
  for (const Gain& gain : best) nearest_[gain.member] = gain.distance;
  chosen_.push_back(best_row);
}

}  // namespace tercet
