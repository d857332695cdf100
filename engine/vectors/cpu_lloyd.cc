#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "engine/vectors/assigner.h"
#include "engine/vectors/lloyd.h"
#include "engine/vectors/seeding.h"

namespace tercet {
namespace {

class CpuSteps : public LloydSteps {
 public:
  CpuSteps(KMeansJob& job, const char* fallback) : job_(job), fallback_(fallback) {}

  Async<absl::Status> Seed() override {
    CO_RETURN_IF_ERROR(
        co_await ForEach(pieces_.number(), [&](size_t i) { assigner_.Prepare(pieces_[i]); }));
    const auto seeded = co_await job_.host.ForEach(1, job_.context, [&](Item& item, Workspace&) {
      item.again = seeding_.Continue();
      return absl::OkStatus();
    });
    for (size_t i = 0; i < k_ && seeded.ok(); ++i)
      std::copy_n(points_.rows[seeding_.chosen()[i]], points_.dimensions, out_.centroids.row(i));
    co_return seeded.status();
  }

  Async<absl::StatusOr<Round>> RunRound(bool move) override {
    if (move) {
      // Each task reads all the labels, so there are only as many tasks as the work justifies.
      const size_t tasks = std::clamp<size_t>(pieces_.count * points_.dimensions >> 22, 1, 64);
      const Pieces clusters = {k_, std::max<size_t>(1, k_ / tasks)};
      CO_RETURN_IF_ERROR(
          co_await ForEach(clusters.number(), [&](size_t i) { MoveCentroids(clusters[i]); }));
      summed_labels_ = out_.labels;
    }
    CO_RETURN_IF_ERROR(
        co_await ForEach(1, [&](size_t) { assigner_.SetCentroids(out_.centroids); }));
    // This is the device's lane, so that the result says where the work ran and why.
    CO_ASSIGN_OR_RETURN(const Execution ran,
                        co_await job_.device.ForEach(pieces_.number(), job_.context,
                                                     [&](Item& item, Workspace& workspace) {
                                                       Assign(item, workspace);
                                                       return absl::OkStatus();
                                                     }));
    AddExecution(ran, out_.execution);
    out_.sizes.assign(k_, 0);
    for (const int32_t label : out_.labels) ++out_.sizes[label];
    co_return Round{out_.labels != summed_labels_, std::reduce(moves_.begin(), moves_.end())};
  }

  Async<absl::Status> Measure(std::vector<double>& distances) override {
    co_return co_await ForEach(pieces_.number(), [&](size_t piece) {
      for (size_t row = pieces_[piece].begin; row < pieces_[piece].end; ++row)
        distances[row] = points_.Distance(row, out_.centroids.row(out_.labels[row]));
    });
  }

  Async<absl::Status> Relabel() override { co_return absl::OkStatus(); }

 private:
  Async<absl::Status> ForEach(size_t count, std::function<void(size_t)> task) {
    return job_.host.ForEachIndex(count, job_.context, std::move(task));
  }

  void Assign(Item& item, const Workspace& workspace) {
    if (workspace.device().info().is_gpu()) {
      item.fallback = fallback_;
    } else {
      assigner_.Assign(pieces_[item.index], out_.labels);
    }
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

  KMeansJob& job_;
  const char* const fallback_;
  const size_t k_ = job_.k();
  const Points& points_ = job_.points;
  Clustering& out_ = job_.out;
  const Pieces pieces_ = points_.PiecesFor(k_);
  Assigner assigner_{points_, k_};
  Seeding seeding_{points_, k_, job_.settings.seed};
  std::vector<int32_t> summed_labels_ =
      std::vector(pieces_.count, -1);  // Those that `sums_` is of.
  std::vector<double> sums_ = std::vector(k_ * points_.dimensions, 0.0);
  std::vector<double> moves_ = std::vector(k_, 0.0);  // In the last round, squared.
};

}  // namespace

std::unique_ptr<LloydSteps> NewCpuSteps(KMeansJob& job, const char* fallback) {
  return std::make_unique<CpuSteps>(job, fallback);
}

}  // namespace tercet
