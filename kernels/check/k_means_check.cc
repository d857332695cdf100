#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/status.h"
#include "kernels/check/op_checks.h"

namespace tercet {
namespace {

using Vector = std::vector<double>;

constexpr int kPoints = 70;
constexpr int kClusters = 5;
constexpr int kTrials = 3;

double Distance(const Vector& a, const Vector& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

// Each point's squared distance from its nearest centroid, and which that is.
Vector Nearest(const std::vector<Vector>& points, const std::vector<Vector>& centroids,
               std::vector<size_t>& labels) {
  Vector distances(points.size(), HUGE_VAL);
  for (size_t i = 0; i < points.size(); ++i) {
    for (size_t c = 0; c < centroids.size(); ++c) {
      if (Distance(points[i], centroids[c]) >= distances[i]) continue;
      distances[i] = Distance(points[i], centroids[c]);
      labels[i] = c;
    }
  }
  return distances;
}

// Greedy k-means++ from the first point, and two of Lloyd's rounds.
Vector ExpectedDistances(const std::vector<Vector>& points, const Vector& uniforms) {
  std::vector<size_t> labels(kPoints);
  std::vector<Vector> centroids = {points[0]};
  for (const double* uniform = uniforms.data(); centroids.size() < kClusters;) {
    Vector sums = Nearest(points, centroids, labels);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    std::vector<Vector> best;
    double least = HUGE_VAL;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::vector<Vector> tried = centroids;
      tried.push_back(
          points[std::ranges::upper_bound(sums, *uniform++ * sums.back()) - sums.begin()]);
      const Vector distances = Nearest(points, tried, labels);
      const double total = std::reduce(distances.begin(), distances.end());
      if (total < least) best = tried;
      least = std::min(least, total);
    }
    centroids = best;
  }
  for (int round = 0; round < 2; ++round) {
    Nearest(points, centroids, labels);
    for (size_t c = 0; c < kClusters; ++c) {
      const auto size = static_cast<double>(std::ranges::count(labels, c));
      for (size_t d = 0; d < points[0].size() && size > 0; ++d) {
        double sum = 0;
        for (size_t i = 0; i < kPoints; ++i) sum += labels[i] == c ? points[i][d] : 0;
        centroids[c][d] = static_cast<float>(sum / size);
      }
    }
  }
  return Nearest(points, centroids, labels);
}

}  // namespace

absl::Status CheckKMeans(OpBench& bench, int dimensions) {
  // Whole numbers make every sum in the seeding exact, so its order cannot matter.
  std::vector<float> values = bench.Random(size_t{kPoints} * dimensions, 100);
  for (float& value : values) value = std::round(value);
  std::vector<Vector> points;
  for (auto at = values.begin(); at != values.end(); at += dimensions)
    points.emplace_back(at, at + dimensions);
  Vector uniforms(size_t{kClusters} * kTrials);
  for (size_t i = 0; i < uniforms.size(); ++i)
    uniforms[i] = std::fmod(0.618034 * static_cast<double>(i + 1), 1);
  std::vector<int32_t> sample(kPoints);
  std::iota(sample.begin(), sample.end(), 0);

  KMeansStep op = {.count = kPoints,
                   .dimensions = dimensions,
                   .k = kClusters,
                   .slice = 48,
                   .sample_size = kPoints,
                   .trials = kTrials,
                   .scale = 1};
  op.AllocateArrays([&](size_t bytes) { return bench.Output(bytes); });
  op.points = bench.Upload(values);
  op.centre = bench.Upload(std::vector<float>(dimensions, 1));
  op.sample = bench.Upload(sample);
  op.uniforms = bench.Upload(uniforms);
  RETURN_IF_ERROR(bench.Finish());
  using enum KMeansStep::Kind;
  bench.Enqueue(op);
  for (op.kind = kSeed; op.chosen < kClusters; ++op.chosen, op.uniforms += kTrials)
    bench.Enqueue(op);
  op.uniforms = nullptr;
  for (const KMeansStep::Kind kind : {kAssign, kMove, kAssign, kMove, kAssign}) {
    op.kind = kind;
    bench.Enqueue(op);
  }
  op.kind = kMeasure;
  return bench.Expect(op, op.distances, DType::kFloat64, ExpectedDistances(points, uniforms),
                      1e-12);
}

}  // namespace tercet
