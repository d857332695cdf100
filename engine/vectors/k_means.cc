#include "engine/vectors/k_means.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "engine/vectors/gpu_copy.h"
#include "engine/vectors/lloyd.h"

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

// Gives each empty cluster the farthest point that another cluster can spare. Returns false if
// there is none, as when there are fewer distinct points than clusters.
bool FillEmptyClusters(const Points& points, Clustering& out) {
  std::vector<size_t> order;
  for (size_t row = 0; row < points.rows.size(); ++row) {
    if (out.distances[row] > 0) order.push_back(row);
  }
  const auto nearer = [&](size_t a, size_t b) {
    return std::pair(out.distances[a], b) < std::pair(out.distances[b], a);
  };
  std::ranges::make_heap(order, nearer);
  const float* taken = nullptr;
  for (auto empty = std::ranges::find(out.sizes, 0); empty != out.sizes.end() && !order.empty();
       order.pop_back()) {
    std::ranges::pop_heap(order, nearer);
    const size_t row = order.back();
    // A duplicate of the last point taken would only leave its cluster empty again.
    if (out.sizes[out.labels[row]] == 1 || (taken != nullptr && points.Distance(row, taken) == 0))
      continue;
    --out.sizes[out.labels[row]];
    out.labels[row] = static_cast<int32_t>(empty - out.sizes.begin());
    *empty = 1;
    empty = std::find(empty, out.sizes.end(), 0);
    taken = points.rows[row];
  }
  return taken != nullptr;
}

// Sets the result's centroids, labels, distances and inertia.
Async<absl::Status> MeasureDistances(KMeansJob& job, LloydSteps& steps) {
  std::vector<double> distances(job.points.rows.size());
  CO_RETURN_IF_ERROR(co_await steps.Measure(distances));
  const Pieces pieces = job.points.PiecesFor(job.k());
  job.out.inertia = 0;
  for (size_t i = 0; i < pieces.number(); ++i) {
    const std::span piece = std::span(distances).subspan(pieces[i].begin, pieces[i].size());
    job.out.inertia += std::accumulate(piece.begin(), piece.end(), 0.0);
  }
  job.out.distances.assign(distances.begin(), distances.end());
  co_return absl::OkStatus();
}

Async<absl::Status> RunLloyd(KMeansJob& job, LloydSteps& steps) {
  Clustering& out = job.out;
  out.execution = {};
  CO_RETURN_IF_ERROR(co_await steps.Seed());
  const int64_t most = job.settings.max_rounds > 0 ? job.settings.max_rounds : 100;
  for (out.rounds = 0;; ++out.rounds) {
    CO_ASSIGN_OR_RETURN(const LloydSteps::Round round, co_await steps.RunRound(out.rounds > 0));
    bool repaired = false;
    if (std::ranges::count(out.sizes, 0) > 0 && out.rounds < most + kMaxRepairRounds) {
      CO_RETURN_IF_ERROR(co_await MeasureDistances(job, steps));
      CO_RETURN_IF_ERROR(co_await job.host.ForEachIndex(
          1, job.context, [&](size_t) { repaired = FillEmptyClusters(job.points, out); }));
      if (repaired) CO_RETURN_IF_ERROR(co_await steps.Relabel());
    }
    out.converged =
        !repaired && out.rounds > 0 &&
        (!round.relabelled || round.moved <= job.settings.tolerance * job.points.variance);
    if (out.converged || (!repaired && out.rounds >= most)) break;
  }
  co_return co_await MeasureDistances(job, steps);
}

Async<absl::Status> MeasureRadius(KMeansJob& job) {
  const Pieces pieces = {job.points.rows.size(), 4096};
  std::vector<double> spreads(pieces.number());
  CO_RETURN_IF_ERROR(co_await job.host.ForEachIndex(
      spreads.size(), job.context, [&](size_t i) { spreads[i] = job.points.Spread(pieces[i]); }));
  job.radius = std::sqrt(std::ranges::max(spreads));
  co_return job.radius < 1e15 ? absl::OkStatus()
                              : Invalid("k-means takes only points within 1e15 of their mean");
}

}  // namespace

Async<absl::StatusOr<Clustering>> RunKMeans(std::vector<const float*> rows, size_t dimensions,
                                            const KMeansSettings& settings, TaskLane& host,
                                            TaskLane& device, const CallContext& context) {
  CO_RETURN_IF_ERROR(Check(settings, rows.size(), dimensions));
  std::unique_ptr<KMeansJob> job;
  CO_RETURN_IF_ERROR(co_await host.ForEachIndex(1, context, [&](size_t) {
    job = std::make_unique<KMeansJob>(
        KMeansJob{settings, {std::move(rows), dimensions}, host, device, context});
    job->out.centroids = {dimensions, std::string(job->k() * dimensions * sizeof(float), '\0')};
    job->out.labels.resize(job->points.rows.size());
  }));
  CO_RETURN_IF_ERROR(co_await MeasureRadius(*job));

  CO_ASSIGN_OR_RETURN(std::unique_ptr<LloydSteps> steps, co_await NewGpuSteps(*job));
  const bool on_gpu = steps != nullptr;
  absl::Status status;
  if (on_gpu) status = co_await RunLloyd(*job, *steps);
  if (!on_gpu || absl::IsAborted(status)) {
    CO_RETURN_IF_ERROR(co_await host.ForEachIndex(1, context, [&](size_t) {
      steps = NewCpuSteps(*job, on_gpu ? "the GPU that held the points failed" : kNoRoomOnGpu);
    }));
    status = co_await RunLloyd(*job, *steps);
  }
  CO_RETURN_IF_ERROR(status);
  co_return std::move(job->out);
}

}  // namespace tercet
