// The Cluster job: k-means on the items of a collection.

#ifndef TERCET_ENGINE_COLLECTIONS_CLUSTER_JOB_H_
#define TERCET_ENGINE_COLLECTIONS_CLUSTER_JOB_H_

#include <string>
#include <vector>

#include "engine/collections/clusters.h"
#include "engine/collections/collections.h"

namespace tercet {

struct ClusterRequest {
  std::string collection;
  std::string filter;
  KMeansSettings settings;  // If k is 0, it grows with the square root of the number of items.
};
struct ClusterResult {
  CollectionView view;
  std::vector<ItemRef> items;  // In order of id.
  NamedClustering clusters;
};
Async<absl::StatusOr<ClusterResult>> Cluster(Collections& collections, ClusterRequest& request,
                                             const CallContext& context);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_CLUSTER_JOB_H_
