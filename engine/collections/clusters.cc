#include "engine/collections/clusters.h"

#include <utility>

#include "engine/collections/cluster_labeler.h"

namespace tercet {

Async<absl::StatusOr<NamedClustering>> ClusterAndName(Workers& workers,
                                                      std::vector<const float*> points,
                                                      size_t dimensions,
                                                      const std::vector<std::string_view>& texts,
                                                      const KMeansSettings& settings,
                                                      const CallContext& context) {
  NamedClustering out;
  CO_ASSIGN_OR_RETURN(out.clustering,
                      co_await RunKMeans(std::move(points), dimensions, settings,
                                         workers.Cpu("kmeans"), workers.assign, context));
  ClusterLabeler names(out.clustering.sizes.size());
  size_t next = 0;
  const auto counted =
      co_await workers.Cpu("kmeans").ForEach(1, context, [&](Item& item, Workspace& /*workspace*/) {
        for (size_t bytes = 0; next < texts.size() && bytes < (256 << 10);
             bytes += texts[next++].size() + 1)
          names.Add(out.clustering.labels[next], texts[next]);
        item.again = next < texts.size();
        for (size_t i = 0; i < out.clustering.sizes.size() && !item.again; ++i)
          out.names.push_back(names.Of(i, 8));
        return absl::OkStatus();
      });
  CO_RETURN_IF_ERROR(counted.status());
  co_return out;
}

}  // namespace tercet
