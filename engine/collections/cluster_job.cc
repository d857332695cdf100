#include "engine/collections/cluster_job.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/models/load_model.h"

namespace tercet {

Async<absl::StatusOr<ClusterResult>> Cluster(Collections& collections, ClusterRequest& request,
                                             const CallContext& context) {
  Workers& workers = collections.workers();
  ClusterResult out;
  CO_ASSIGN_OR_RETURN(out.view,
                      co_await collections.Open(request.collection, request.filter, context));
  const CollectionInfo& info = out.view.filtered.info;
  if (info.items == 0)
    co_return absl::FailedPreconditionError(
        Cat("there is no item to cluster in '", info.name, "'"));
  CO_RETURN_IF_ERROR(CheckHasVectors(out.view.filtered));
  CO_RETURN_IF_ERROR(context.Charge(info.items * (info.dimensions + 64)));
  std::vector<const float*> points;
  std::vector<std::string_view> texts;
  CO_RETURN_IF_ERROR(co_await workers.Cpu("kmeans").ForEachIndex(1, context, [&](size_t /*index*/) {
    out.items = out.view.filtered.All();
    for (const ItemRef item : out.items) {
      points.push_back(item.segment->vector(item.row));
      texts.push_back(item.segment->text(item.row));
    }
  }));
  if (request.settings.k == 0)
    request.settings.k = std::clamp<int64_t>(std::lround(std::sqrt(info.items) / 3),
                                             std::min<int64_t>(2, info.items), 64);
  CO_ASSIGN_OR_RETURN(out.clusters,
                      co_await ClusterAndName(workers, std::move(points), info.dimensions, texts,
                                              request.settings, context));
  MarkIfMock(IsMock(info.model), out.clusters.clustering.execution);
  co_return out;
}

}  // namespace tercet
