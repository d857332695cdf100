// Jobs that look at a whole collection: its clusters, and its near-copies.

#ifndef TERCET_ENGINE_COLLECTIONS_SURVEY_H_
#define TERCET_ENGINE_COLLECTIONS_SURVEY_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/collections/clusters.h"
#include "engine/collections/collections.h"
#include "engine/collections/duplicates/groups.h"

namespace tercet {

struct ClusterRequest {
  std::string collection;
  std::string filter;
  KMeansSettings settings;  // With a k of 0, it grows with the root of the number of items.
};
struct ClusterResult {
  View view;
  std::vector<Ref> items;  // In order of id.
  NamedClustering clusters;
};
Async<absl::StatusOr<ClusterResult>> Cluster(Collections& collections, ClusterRequest& request,
                                             const CallContext& options);

struct DuplicatesRequest {
  std::string collection;
  std::string filter;
  bool by_vectors = false;  // Else by tokens.
  std::optional<double> threshold;
  std::optional<int64_t> min_tokens;
};
struct DuplicatesResult {
  // With those of its later parts, which then have none of their own.
  std::string_view TextOf(size_t index) const {
    const auto found = joined.find(index);
    return found != joined.end() ? found->second : items[index].record().text;
  }

  View view;
  std::map<size_t, std::string> joined;
  std::vector<Ref> items;                           // In order of id. Members are indices of it.
  std::vector<std::vector<Groups::Member>> groups;  // Those that repeat the most lines come first.
  int64_t compared = 0;
  int64_t lines = 0;
  int64_t repeated_lines = 0;  // Those of each group's members but its longest.
  Execution execution;
};
Async<absl::StatusOr<DuplicatesResult>> FindDuplicates(Collections& collections,
                                                       const DuplicatesRequest& request,
                                                       const CallContext& options);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SURVEY_H_
