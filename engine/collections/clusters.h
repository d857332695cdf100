// K-means, with names for the clusters.

#ifndef TERCET_ENGINE_COLLECTIONS_CLUSTERS_H_
#define TERCET_ENGINE_COLLECTIONS_CLUSTERS_H_

#include <string>
#include <string_view>
#include <vector>

#include "engine/collections/workers.h"
#include "engine/vectors/k_means.h"

namespace tercet {

struct NamedClustering {
  Clustering clustering;
  std::vector<std::vector<std::string>> names;  // Each cluster's most distinctive identifiers.
};

// `texts` is empty, or has one for each point.
Async<absl::StatusOr<NamedClustering>> ClusterAndName(Workers& workers,
                                                      std::vector<const float*> points,
                                                      size_t dimensions,
                                                      const std::vector<std::string_view>& texts,
                                                      const KMeansSettings& settings,
                                                      const CallContext& context);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_CLUSTERS_H_
