#include "engine/vectors/k_means.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <numeric>
#include <utility>

#include "engine/vectors/assigner.h"
#include "engine/vectors/seeding.h"

namespace tercet {
namespace {

constexpr int64_t kMaxCentroidValues = int64_t{1} << 24;
// The most extra rounds after max_rounds, while clusters keep falling empty.
constexpr int kMaxRepairRounds = 10;

absl::Status Check(const KMeansSettings& settings, size_t count, size_t dimensions) {
  if (settings.k < 1 || std::cmp_greater(settings.k, count))
    return Invalid("k is ", settings.k, ", but must be from 1 to the number of points, ", count);
  if (std::cmp_greater(settings.k * dimensions, kMaxCentroidValues))
    return Invalid("k times the dimensions is ", settings.k * dimensions, ", over the limit of ",
                   kMaxCentroidValues);
  if (settings.max_rounds < 0) return Invalid("max_rounds must not be negative");
  return settings.tolerance >= 0 ? absl::OkStatus()
                                 : Invalid("tolerance must be a number from 0 up");
}

class Lloyd {
 public:
  Lloyd(std::vector<const float*> rows, size_t dimensions, const KMeansSettings& settings)
      : settings_(settings),
        k_(settings.k),
        points_(std::move(rows), dimensions),
        assigner_(points_, k_),
        seeding_(points_, k_, settings.seed),
        summed_labels_(points_.rows.size(), -1),
        sums_(k_ * dimensions),
        moves_(k_) {
    out_.centroids = {dimensions, std::string(k_ * dimensions * sizeof(float), '\0')};
    out_.labels.resize(summed_labels_.size());
    out_.distances.resize(summed_labels_.size());
  }

  Async<absl::StatusOr<Clustering>> Run(TaskLane& host, TaskLane& device,
                                        const CallContext& context) {
    CO_RETURN_IF_ERROR(co_await Start(host, context));
    const int64_t most = settings_.max_rounds > 0 ? settings_.max_rounds : 100;
    // Each task reads all the labels, so there are only as many tasks as the work justifies.
    const Pieces clusters = {
        k_, std::max<size_t>(1, k_ / std::clamp<size_t>(
                                         summed_labels_.size() * points_.dimensions >> 22, 1, 64))};
    for (;; ++out_.rounds) {
      CO_RETURN_IF_ERROR(co_await host.ForEachIndex(
          1, context, [&](size_t) { assigner_.SetCentroids(out_.centroids); }));
      CO_ASSIGN_OR_RETURN(const Execution ran,
                          co_await device.ForEach(assigner_.pieces().number(), context,
                                                  [&](Item& item, Workspace& workspace) {
                                                    return assigner_.Assign(item, workspace,
                                                                            out_.labels);
                                                  }));
      AddExecution(ran, out_.execution);
      out_.sizes.assign(k_, 0);
      for (const int32_t label : out_.labels) ++out_.sizes[label];
      bool repaired = false;
      if (std::ranges::count(out_.sizes, 0) > 0 && out_.rounds < most + kMaxRepairRounds) {
        CO_RETURN_IF_ERROR(co_await MeasureDistances(host, context));
        CO_RETURN_IF_ERROR(co_await host.ForEachIndex(
            1, context, [&](size_t) { repaired = FillEmptyClusters(); }));
      }
      out_.converged =
          !repaired && out_.rounds > 0 &&
          (out_.labels == summed_labels_ ||
           std::reduce(moves_.begin(), moves_.end()) <= settings_.tolerance * points_.variance);
      if (out_.converged || (!repaired && out_.rounds >= most)) break;
      CO_RETURN_IF_ERROR(co_await host.ForEachIndex(clusters.number(), context,
                                                    [&](size_t i) { MoveCentroids(clusters[i]); }));
      summed_labels_ = out_.labels;
    }
    CO_RETURN_IF_ERROR(co_await MeasureDistances(host, context));
    co_return std::move(out_);
  }

 private:
  Async<absl::Status> Start(TaskLane& host, const CallContext& context) {
    std::atomic<bool> in_range = true;
    CO_RETURN_IF_ERROR(
        co_await host.ForEachIndex(assigner_.pieces().number(), context, [&](size_t piece) {
          if (!assigner_.Prepare(piece)) in_range = false;
        }));
    if (!in_range) co_return Invalid("k-means takes only points within 1e15 of their mean");
    const auto seeded = co_await host.ForEach(1, context, [&](Item& item, Workspace&) {
      item.again = seeding_.Continue();
      return absl::OkStatus();
    });
    for (size_t i = 0; i < k_ && seeded.ok(); ++i)
      std::copy_n(points_.rows[seeding_.chosen()[i]], points_.dimensions, out_.centroids.row(i));
    co_return seeded.status();
  }

  Async<absl::Status> MeasureDistances(TaskLane& host, const CallContext& context) {
    const Pieces& pieces = assigner_.pieces();
    std::vector<double> sums(pieces.number());
    CO_RETURN_IF_ERROR(co_await host.ForEachIndex(pieces.number(), context, [&](size_t piece) {
      double sum = 0;
      for (size_t row = pieces[piece].begin; row < pieces[piece].end; ++row) {
        const double distance = points_.Distance(row, out_.centroids.row(out_.labels[row]));
        out_.distances[row] = static_cast<float>(distance);
        sum += distance;
      }
      sums[piece] = sum;
    }));
    out_.inertia = std::accumulate(sums.begin(), sums.end(), 0.0);
    co_return absl::OkStatus();
  }

  // Gives each empty cluster the farthest point that another cluster can spare. Returns false if
  // there is none, as when there are fewer distinct points than clusters.
  bool FillEmptyClusters() {
    std::vector<size_t> order;
    for (size_t row = 0; row < summed_labels_.size(); ++row) {
      if (out_.distances[row] > 0) order.push_back(row);
    }
    const auto nearer = [&](size_t a, size_t b) {
      return std::pair(out_.distances[a], b) < std::pair(out_.distances[b], a);
    };
    std::ranges::make_heap(order, nearer);
    const float* taken = nullptr;
    for (auto empty = std::ranges::find(out_.sizes, 0); empty != out_.sizes.end() && !order.empty();
         order.pop_back()) {
      std::ranges::pop_heap(order, nearer);
      const size_t row = order.back();
      // A duplicate of the last point taken would only leave its cluster empty again.
      if (out_.sizes[out_.labels[row]] == 1 ||
          (taken != nullptr && points_.Distance(row, taken) == 0))
        continue;
      --out_.sizes[out_.labels[row]];
      out_.labels[row] = static_cast<int32_t>(empty - out_.sizes.begin());
      *empty = 1;
      empty = std::find(empty, out_.sizes.end(), 0);
      taken = points_.rows[row];
    }
    return taken != nullptr;
  }

  // Moves these clusters' centroids to their means. It reads only the points that changed cluster.
  void MoveCentroids(Range clusters) {
    const size_t dimensions = points_.dimensions;
    struct Change {
      const float* point;
      size_t cluster;
      double sign;
    };
    std::vector<Change> changes;
    for (size_t row = 0; row < summed_labels_.size(); ++row) {
      if (summed_labels_[row] == out_.labels[row]) continue;
      for (const auto& [label, sign] :
           {std::pair(summed_labels_[row], -1.0), {out_.labels[row], 1.0}}) {
        const size_t cluster = label;
        if (cluster >= clusters.begin && cluster < clusters.end)
          changes.push_back({points_.rows[row], cluster, sign});
      }
    }
    for (size_t at = 0; at < changes.size(); ++at) {
      if (at + 2 < changes.size()) Prefetch(changes[at + 2].point, dimensions);
      Accumulate(changes[at].point, changes[at].sign, dimensions,
                 &sums_[changes[at].cluster * dimensions]);
    }
    std::vector<float> mean(dimensions);
    for (size_t cluster = clusters.begin; cluster < clusters.end; ++cluster) {
      moves_[cluster] = 0;
      if (out_.sizes[cluster] == 0) continue;
      for (size_t i = 0; i < dimensions; ++i)
        mean[i] = static_cast<float>(sums_[cluster * dimensions + i] /
                                     static_cast<double>(out_.sizes[cluster]));
      moves_[cluster] = SquaredDistance(mean.data(), out_.centroids.row(cluster), dimensions);
      std::ranges::copy(mean, out_.centroids.row(cluster));
    }
  }

  const KMeansSettings settings_;
  const size_t k_;
  const Points points_;
  Assigner assigner_;
  Seeding seeding_;
  std::vector<int32_t> summed_labels_;  // The labels that `sums_` stands for.
  std::vector<double> sums_;
  std::vector<double> moves_;  // How far each centroid moved in the last round, squared.
  Clustering out_;
};

}  // namespace

Async<absl::StatusOr<Clustering>> RunKMeans(std::vector<const float*> rows, size_t dimensions,
                                            const KMeansSettings& settings, TaskLane& host,
                                            TaskLane& device, const CallContext& context) {
  CO_RETURN_IF_ERROR(Check(settings, rows.size(), dimensions));
  std::unique_ptr<Lloyd> job;
  CO_RETURN_IF_ERROR(co_await host.ForEachIndex(1, context, [&](size_t) {
    job = std::make_unique<Lloyd>(std::move(rows), dimensions, settings);
  }));
  co_return co_await job->Run(host, device, context);
}

}  // namespace tercet
