#include "client/lib/collections/item_groups.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "base/status.h"
#include "client/lib/collections/collections.h"

namespace tercet::collections {

absl::StatusOr<std::vector<ItemCluster>> FetchClusters(const v1::ClusterRequest& asked,
                                                       const v1::ClusterResponse& found,
                                                       bool whole_items, Client& client) {
  const v1::Clustering& clustering = found.clustering();
  const std::vector<int32_t> labels = Unpacked<int32_t>(clustering.labels());
  const std::vector<float> distances = Unpacked<float>(clustering.distances());
  std::vector<ItemCluster> clusters;
  for (const v1::Cluster& one : clustering.clusters())
    clusters.push_back({{one.names().begin(), one.names().end()}, {}});
  v1::ExportRequest request;
  request.set_collection(asked.collection());
  request.set_filter(asked.filter());
  request.set_omit_text(!whole_items);
  request.set_omit_vectors(!whole_items);
  RETURN_IF_ERROR(ForEachItem(client, request, [&](v1::Item& item) {
    const auto at = std::ranges::lower_bound(found.ids(), item.id()) - found.ids().begin();
    // An item that was added after the clustering is in no cluster.
    if (at < found.ids_size() && found.ids(static_cast<int>(at)) == item.id())
      clusters[labels[at]].members.push_back({std::move(item), distances[at]});
    return absl::OkStatus();
  }));
  std::erase_if(clusters, [](const ItemCluster& one) { return one.members.empty(); });
  for (ItemCluster& one : clusters)
    std::ranges::stable_sort(one.members, {}, &ItemCluster::Member::distance);
  std::ranges::stable_sort(clusters, std::greater(),
                           [](const ItemCluster& one) { return one.members.size(); });
  return clusters;
}

std::vector<std::vector<const v1::Duplicate*>> DuplicateGroups(
    const v1::FindDuplicatesResponse& response) {
  std::vector<std::vector<const v1::Duplicate*>> groups;
  for (const v1::Duplicate& member : response.duplicates()) {
    if (groups.empty() || groups.back()[0]->group() != member.group()) groups.emplace_back();
    groups.back().push_back(&member);
  }
  return groups;
}

}  // namespace tercet::collections
