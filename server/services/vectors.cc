// VectorService.

#include <utility>

#include "server/services/vector_messages.h"
#include "server/transport/whole_calls.h"

namespace tercet {
namespace {

TextsOrVectors Take(v1::Inputs& inputs) {
  return {TakeStrings(*inputs.mutable_texts()),
          {static_cast<size_t>(inputs.dimensions()), std::move(*inputs.mutable_vectors())}};
}

Async<absl::Status> OnSimilarity(Backend& backend, v1::SimilarityRequest& in,
                                 v1::SimilarityResponse& out, const CallContext& context) {
  SimilarityRequest request = {in.model(), Take(*in.mutable_rows()), Take(*in.mutable_columns())};
  CO_ASSIGN_OR_RETURN(SimilarityResult result,
                      co_await Similarity(backend.engine.workers(), request, context));
  out.set_row_count(static_cast<int>(result.scores.rows()));
  out.set_column_count(static_cast<int>(result.scores.dimensions));
  out.set_scores(std::move(result.scores.bytes));
  Report(backend, "similarity", out.row_count(), result.ran, out);
  co_return absl::OkStatus();
}

Async<absl::Status> OnTopK(Backend& backend, v1::TopKRequest& in, v1::TopKResponse& out,
                           const CallContext& context) {
  TopKRequest request = {in.model(), Take(*in.mutable_queries()), Take(*in.mutable_corpus()),
                         HitLimitOf(in)};
  CO_ASSIGN_OR_RETURN(const TopKResult result,
                      co_await FindTopK(backend.engine.workers(), request, context));
  out.mutable_hit_counts()->Add(result.counts.begin(), result.counts.end());
  out.set_indices(Packed(result.indices));
  out.set_scores(Packed(result.scores));
  Report(backend, "search", result.counts.size(), result.ran, out);
  co_return absl::OkStatus();
}

Async<absl::Status> OnKMeans(Backend& backend, v1::KMeansRequest& in, v1::KMeansResponse& out,
                             const CallContext& context) {
  KMeansRequest request = {in.model(), Take(*in.mutable_points()), SettingsOf(in.options())};
  CO_ASSIGN_OR_RETURN(KMeansResult result,
                      co_await KMeans(backend.engine.workers(), request, context));
  Report(backend, "kmeans", result.clusters.clustering.labels.size(), result.ran, out);
  ToProto(result.clusters, *out.mutable_clustering());
  co_return absl::OkStatus();
}

const ServiceRegistration kVectorService("tercet.v1.VectorService",
                                         {WholeMethod("Similarity", "similarity", OnSimilarity),
                                          WholeMethod("TopK", "search", OnTopK),
                                          WholeMethod("KMeans", "kmeans", OnKMeans)});

}  // namespace

KMeansSettings SettingsOf(const v1::KMeansOptions& options) {
  return {options.k(), options.max_rounds(), options.seed(),
          options.has_tolerance() ? options.tolerance() : KMeansSettings().tolerance};
}

void ToProto(NamedClustering& clusters, v1::Clustering& out) {
  Clustering& found = clusters.clustering;
  for (size_t i = 0; i < found.sizes.size(); ++i) {
    v1::Cluster& cluster = *out.add_clusters();
    cluster.set_size(found.sizes[i]);
    cluster.mutable_names()->Add(clusters.names[i].begin(), clusters.names[i].end());
  }
  out.set_dimensions(static_cast<int>(found.centroids.dimensions));
  out.set_centroids(std::move(found.centroids.bytes));
  out.set_labels(Packed(found.labels));
  out.set_distances(Packed(found.distances));
  out.set_inertia(found.inertia);
  out.set_round_count(found.rounds);
  out.set_converged(found.converged);
}

}  // namespace tercet
