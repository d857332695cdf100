// The Similarity, TopK and KMeans jobs, on texts or vectors that come with the request.

#ifndef TERCET_ENGINE_COLLECTIONS_VECTOR_JOBS_H_
#define TERCET_ENGINE_COLLECTIONS_VECTOR_JOBS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/collections/clusters.h"
#include "engine/collections/workers.h"

namespace tercet {

struct TextsOrVectors {
  bool empty() const { return texts.empty() && vectors.bytes.empty(); }
  size_t count() const { return texts.size() + vectors.rows(); }

  std::vector<std::string> texts;
  Matrix vectors;
};

struct SimilarityRequest {
  std::string model;
  TextsOrVectors rows;
  TextsOrVectors columns;  // If this is empty, the rows are compared with each other.
};
struct SimilarityResult {
  Matrix scores;
  Executions ran;
};
Async<absl::StatusOr<SimilarityResult>> Similarity(Workers& workers, SimilarityRequest& request,
                                                   const CallContext& context);

// Limits a search's hits by their number and their score.
struct HitLimit {
  absl::Status Check() const;
  // How many hits to look for among `items`.
  size_t Count(size_t items) const { return std::clamp<size_t>(items, 1, k > 0 ? k : 10); }

  int64_t k = 0;  // 0 for 10.
  float min_score = -HUGE_VALF;
};

struct TopKRequest {
  std::string model;
  TextsOrVectors queries;
  TextsOrVectors corpus;
  HitLimit limit;
};
struct TopKResult {
  // How many hits each query has. They follow the previous query's hits.
  std::vector<int32_t> counts;
  std::vector<int32_t> indices;
  std::vector<float> scores;
  Executions ran;
};
Async<absl::StatusOr<TopKResult>> FindTopK(Workers& workers, TopKRequest& request,
                                           const CallContext& context);

struct KMeansRequest {
  std::string model;
  TextsOrVectors points;
  KMeansSettings settings;
};
struct KMeansResult {
  NamedClustering clusters;
  Executions ran;
};
Async<absl::StatusOr<KMeansResult>> KMeans(Workers& workers, KMeansRequest& request,
                                           const CallContext& context);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_VECTOR_JOBS_H_
