// tercet cluster

#include <algorithm>
#include <memory>
#include <span>

#include "absl/strings/str_join.h"
#include "base/status.h"
#include "client/cli/collection_command.h"
#include "client/cli/commands/all.h"
#include "client/cli/common_flags.h"
#include "client/cli/output/items.h"
#include "client/cli/output/map_page.h"
#include "client/cli/output/print.h"
#include "client/lib/collections/item_groups.h"
#include "proto/status_json.h"

namespace tercet::cli {
namespace {

void PrintCluster(const collections::ItemCluster& cluster, size_t number, bool json) {
  if (json) {
    std::vector<std::string> names(cluster.names.size());
    std::ranges::transform(cluster.names, names.begin(), JsonString);
    std::vector<std::string> members;
    members.reserve(cluster.members.size());
    for (const collections::ItemCluster::Member& member : cluster.members)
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

class ClusterCommand final : public CollectionCommand {
 public:
  ClusterCommand() : CollectionCommand("cluster", "Group code by topic, and name the groups") {}

 private:
  void AddFlags(Flags& flags) override {
    v1::KMeansOptions& options = *request_.mutable_options();
    AddCollectionFlags(flags);
    AddModelFlag(flags);
    flags
        .AddSetter<int>(
            "-k", [&](int k) { options.set_k(k); },
            "How many clusters; by default, it follows the number of items")
        .InRange(1, kMaxCount);
    flags
        .AddSetter<uint64_t>(
            "--seed", [&](uint64_t seed) { options.set_seed(seed); },
            "Another seed gives other clusters")
        .ShowDefault("0");
    flags
        .AddSetter<int>(
            "--max-rounds", [&](int most) { options.set_max_rounds(most); },
            "How many rounds of k-means, at most")
        .InRange(1, kMaxCount)
        .ShowDefault("100");
    flags.Add("--html", html_, "Also write a page with a map of the code, and its duplicates")
        .OutputFile();
    AddFilterFlags(flags, filter_);
    AddRequireGpuFlag(flags, request_);
  }

  absl::StatusOr<ExitCode> Call(Client& client) override;

  v1::ClusterRequest request_;
  collections::ItemFilter filter_;
  std::string html_;
};

absl::StatusOr<ExitCode> ClusterCommand::Call(Client& client) {
  RETURN_IF_ERROR(RefreshUnlessNamed(client, /*needs_vectors=*/true));
  request_.set_collection(collection());
  RETURN_IF_ERROR(WarnOfUnmatchedPaths(client, collection(), filter_).status());
  ASSIGN_OR_RETURN(*request_.mutable_filter(), filter_.ToJson());
  ASSIGN_OR_RETURN(const v1::ClusterResponse found, client.Cluster(request_));
  ASSIGN_OR_RETURN(const std::vector<collections::ItemCluster> clusters,
                   collections::FetchClusters(request_, found, !html_.empty(), client));
  Places places;
  places.Add(found.execution());
  const v1::Clustering& clustering = found.clustering();
  const std::string summary = Cat(Count(found.ids_size(), "item"), " in ",
                                  Count(std::ssize(clusters), "cluster"), places.Text());
  if (!html_.empty()) {
    v1::FindDuplicatesRequest search;
    search.set_collection(request_.collection());
    search.set_filter(request_.filter());
    ASSIGN_OR_RETURN(const v1::FindDuplicatesResponse duplicates, client.FindDuplicates(search));
    RETURN_IF_ERROR(WriteMapPage(html_, request_.collection(), summary, clusters, duplicates));
  }
  for (size_t i = 0; i < clusters.size(); ++i) PrintCluster(clusters[i], i, json());
  if (json()) {
    JsonObject line;
    line.Add("clusters", clusters.size())
        .Add("items", found.ids_size())
        .Add("inertia", clustering.inertia());
    line.Add("rounds", clustering.round_count()).Add("converged", clustering.converged());
    PrintRaw(line.AddRaw("execution", ToJson(found.execution())).Finish());
  } else {
    Print(Cat(summary, ": ", clustering.converged() ? "converged" : "stopped", " after ",
              Count(clustering.round_count(), "round"), ".",
              html_.empty() ? "" : Cat(" The map is in ", html_, ".")));
  }
  return kAllWell;
}

}  // namespace

std::unique_ptr<Command> NewClusterCommand() { return std::make_unique<ClusterCommand>(); }

}  // namespace tercet::cli
