// The groups of items in the responses of Cluster and FindDuplicates.

#ifndef TERCET_CLIENT_LIB_COLLECTIONS_ITEM_GROUPS_H_
#define TERCET_CLIENT_LIB_COLLECTIONS_ITEM_GROUPS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"

namespace tercet::collections {

struct ItemCluster {
  struct Member {
    v1::Item item;
    float distance;  // From the centroid.
  };

  std::vector<std::string> names;
  std::vector<Member> members;
};

// Fetches the items of each cluster, with their text and vectors only if `whole_items`. The largest
// cluster comes first, and in each cluster the items nearest to its centroid.
absl::StatusOr<std::vector<ItemCluster>> FetchClusters(const v1::ClusterRequest& asked,
                                                       const v1::ClusterResponse& found,
                                                       bool whole_items, Client& client);

// The result points into `response`.
std::vector<std::vector<const v1::Duplicate*>> DuplicateGroups(
    const v1::FindDuplicatesResponse& response);

}  // namespace tercet::collections

#endif  // TERCET_CLIENT_LIB_COLLECTIONS_ITEM_GROUPS_H_
