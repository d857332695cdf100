// tercet cluster

#include <algorithm>
#include <numeric>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "client/cli/code_map.h"
#include "client/cli/collection_commands.h"
#include "client/cli/items.h"
#include "client/cli/output.h"
#include "client/cli/page.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

// The largest cluster comes first, and in each the items nearest to its centroid.
absl::StatusOr<std::vector<ItemCluster>> Gather(const v1::ClusterRequest& asked,
                                                const v1::ClusterResponse& found, bool whole_items,
                                                Client& client) {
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
    // It may have been written since.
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

void PrintCluster(const ItemCluster& cluster, size_t number, bool json) {
  if (json) {
    std::vector<std::string> names(cluster.names.size());
    std::ranges::transform(cluster.names, names.begin(), JsonString);
    std::vector<std::string> members;
    members.reserve(cluster.members.size());
    for (const ItemCluster::Member& member : cluster.members)
      members.push_back(ItemLabel(member.item).ToJson().Finish());
    return PrintRaw(JsonObject()
                        .Add("cluster", number)
                        .Add("size", members.size())
                        .AddArray("names", names)
                        .AddArray("members", members)
                        .Finish());
  }
  const std::span<const std::string> names =
      std::span(cluster.names).first(std::min<size_t>(5, cluster.names.size()));
  Print(Cat(names.empty() ? Cat("cluster ", number) : absl::StrJoin(names, ", "), " (",
            Count(std::ssize(cluster.members), "item"), ")"));
  for (size_t i = 0; i < std::min<size_t>(2, cluster.members.size()); ++i) {
    const ItemLabel label(cluster.members[i].item);
    Print(Cat("    ", label.Place(), label.name.empty() ? "" : "  ", label.name));
  }
}

}  // namespace

absl::StatusOr<ExitCode> Run(const ClusterCommand& command, Client& client, bool json) {
  v1::ClusterRequest request = command.request;
  request.set_collection(command.scope.collection);
  ASSIGN_OR_RETURN(*request.mutable_filter(), command.scope.Filter());
  ASSIGN_OR_RETURN(const v1::ClusterResponse found, client.Cluster(request));
  ASSIGN_OR_RETURN(const std::vector<ItemCluster> clusters,
                   Gather(request, found, !command.html.empty(), client));
  Places places;
  places.Add(found.execution());
  const v1::Clustering& clustering = found.clustering();
  const std::string summary = Cat(Count(found.ids_size(), "item"), " in ",
                                  Count(std::ssize(clusters), "cluster"), places.Text());
  if (!command.html.empty()) {
    v1::FindDuplicatesRequest search;
    search.set_collection(request.collection());
    search.set_filter(request.filter());
    ASSIGN_OR_RETURN(const v1::FindDuplicatesResponse duplicates, client.FindDuplicates(search));
    RETURN_IF_ERROR(WritePage(command.html, request.collection(), summary, clusters, duplicates));
  }
  for (size_t i = 0; i < clusters.size(); ++i) PrintCluster(clusters[i], i, json);
  if (json) {
    JsonObject line;
    line.Add("clusters", clusters.size())
        .Add("items", found.ids_size())
        .Add("inertia", clustering.inertia());
    line.Add("rounds", clustering.round_count()).Add("converged", clustering.converged());
    PrintRaw(line.AddRaw("execution", ToJson(found.execution())).Finish());
  } else {
    Print(Cat(summary, ": ", clustering.converged() ? "converged" : "stopped", " after ",
              Count(clustering.round_count(), "round"), ".",
              command.html.empty() ? "" : Cat(" The map is in ", command.html, ".")));
  }
  return kAllWell;
}

}  // namespace tercet::cli
