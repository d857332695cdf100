#include "engine/vectors/seeding.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tercet {
namespace {

size_t SampleSize(size_t count, size_t k) {
  return std::min(count, std::max<size_t>(4096, 16 * k));
}

}  // namespace

Seeding::Seeding(const Points& points, size_t k, uint64_t seed)
    : points_(points),
      k_(k),
      trials_(2 + static_cast<size_t>(std::log(k))),
      random_(seed),
      codes_(SampleSize(points.rows.size(), k), points.dimensions),
      nearest_(codes_.count, HUGE_VAL) {
  const size_t count = points.rows.size();
  for (size_t row = 0; row < count; ++row) {
    if (UniformBelow(count - row) < nearest_.size() - sample_.size()) sample_.push_back(row);
  }
}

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
  if (chosen_.empty()) return {sample_[UniformBelow(sample_.size())]};
  std::vector<double> sums(nearest_.size());
  std::partial_sum(nearest_.begin(), nearest_.end(), sums.begin());
  std::vector<size_t> rows(trials_);
  for (size_t& row : rows) {
    const size_t member = std::ranges::upper_bound(sums, Uniform() * sums.back()) - sums.begin();
    row = sample_[std::min(member, sample_.size() - 1)];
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
    for (uint32_t member = 0; member < count; ++member) {
      const float bound =
          bounds[i * count + member] + RoundingSlack(queries.stats[i].norm, codes_.norms[member]);
      if (squares - 2.0 * bound >= nearest_[member]) continue;
      const float* const trial = points_.rows[trials[i]];
      const float rough =
          RoughSquaredDistance(points_.rows[sample_[member]], trial, points_.dimensions);
      if (rough * (1 - 2 * DotError(points_.dimensions)) - 1e-29F >= nearest_[member]) continue;
      const double distance = points_.Distance(sample_[member], trial);
      if (distance >= nearest_[member]) continue;
      gains.push_back({member, distance});
      total += nearest_[member] - distance;
    }
    if (total <= best_total) continue;
    best.swap(gains);
    best_total = total;
    best_row = trials[i];
  }
  for (const Gain& gain : best) nearest_[gain.member] = gain.distance;
  chosen_.push_back(best_row);
}

}  // namespace tercet
