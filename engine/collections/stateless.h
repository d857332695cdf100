// Similarity, top-k and k-means on what a request brings.

#ifndef TERCET_ENGINE_COLLECTIONS_STATELESS_H_
#define TERCET_ENGINE_COLLECTIONS_STATELESS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/collections/clusters.h"
#include "engine/collections/workers.h"

namespace tercet {

// Texts or vectors.
struct Inputs {
  bool empty() const { return texts.empty() && vectors.bytes.empty(); }
  size_t count() const { return texts.size() + vectors.rows(); }

  std::vector<std::string> texts;
  Matrix vectors;
};

struct SimilarityRequest {
  std::string model;
  Inputs rows;
  Inputs columns;  // If it is empty, the rows.
};
struct SimilarityResult {
  Matrix scores;
  Executions ran;
};
Async<absl::StatusOr<SimilarityResult>> Similarity(Workers& workers, SimilarityRequest& request,
                                                   const CallContext& options);

// How many hits, and how good.
struct Cut {
  absl::Status Check() const;
  size_t most(size_t items) const { return std::clamp<size_t>(items, 1, k > 0 ? k : 10); }

  int64_t k = 0;  // 0 for 10.
  float least = -HUGE_VALF;
};

struct TopKRequest {
  std::string model;
  Inputs queries;
  Inputs corpus;
  Cut cut;
};
struct TopKResult {
  std::vector<int32_t> counts;  // For each query. Its hits follow those of the one before.
  std::vector<int32_t> indices;
  std::vector<float> scores;
  Executions ran;
};
Async<absl::StatusOr<TopKResult>> FindTopK(Workers& workers, TopKRequest& request,
                                           const CallContext& options);

struct KMeansRequest {
  std::string model;
  Inputs points;
  KMeansSettings settings;
};
struct KMeansResult {
  NamedClustering clusters;
  Executions ran;
};
Async<absl::StatusOr<KMeansResult>> KMeans(Workers& workers, KMeansRequest& request,
                                           const CallContext& options);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_STATELESS_H_
