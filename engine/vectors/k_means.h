// Lloyd's k-means, by Euclidean distance. Its result depends only on the points, their order and
// the settings: not on the device, or the number of workers.

#ifndef TERCET_ENGINE_VECTORS_K_MEANS_H_
#define TERCET_ENGINE_VECTORS_K_MEANS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/runtime/steps.h"
#include "engine/vectors/matrix.h"

namespace tercet {

struct KMeansSettings {
  int64_t k = 0;
  int64_t max_rounds = 0;  // 0 for 100.
  uint64_t seed = 0;
  // It has converged once the centroids' squared moves add up to at most this times the variance.
  double tolerance = 1e-4;
};

struct Clustering {
  Matrix centroids;
  std::vector<int32_t> labels;  // Each point's nearest centroid.
  std::vector<int64_t> sizes;
  std::vector<float> distances;  // Squared, from each point to its centroid.
  double inertia = 0;            // Their sum.
  int rounds = 0;
  bool converged = false;
  Execution execution;
};

Async<absl::StatusOr<Clustering>> RunKMeans(std::vector<const float*> rows, size_t dimensions,
                                            const KMeansSettings& settings, TaskLane& host,
                                            TaskLane& device, const CallContext& context);

}  // namespace tercet

#endif  // TERCET_ENGINE_VECTORS_K_MEANS_H_
