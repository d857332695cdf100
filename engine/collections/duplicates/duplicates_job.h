// The FindDuplicates job: groups of near-copies among the items of a collection.

#ifndef TERCET_ENGINE_COLLECTIONS_DUPLICATES_DUPLICATES_JOB_H_
#define TERCET_ENGINE_COLLECTIONS_DUPLICATES_DUPLICATES_JOB_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/collections/collections.h"
#include "engine/collections/duplicates/blocks.h"
#include "engine/collections/duplicates/groups.h"

namespace tercet {

struct DuplicatesRequest {
  std::string collection;
  std::string filter;
  bool by_vectors = false;  // Compare vectors, not tokens.
  bool blocks = false;      // Find runs of lines, not whole items.
  std::optional<double> threshold;
  std::optional<int64_t> min_tokens;
};
struct DuplicatesResult {
  // An item's text. The first part of a split function has the whole text, and its later parts have
  // none.
  std::string_view TextOf(size_t index) const {
    const auto found = joined.find(index);
    return found != joined.end() ? found->second : items[index].record().text;
  }

  CollectionView view;
  // Replaces the text of split functions' parts, by index.
  std::map<size_t, std::string> joined;
  std::vector<ItemRef> items;  // In order of id. A group's members are indices into this.
  // The groups that repeat the most lines come first.
  std::vector<std::vector<Groups::Member>> groups;
  // If blocks were asked for, these stand in for `groups`, in the same order.
  std::vector<std::vector<Block>> blocks;
  int64_t compared = 0;
  int64_t lines = 0;
  // The lines of every group's members, except the longest in each group.
  int64_t repeated_lines = 0;
  Execution execution;
};
Async<absl::StatusOr<DuplicatesResult>> FindDuplicates(Collections& collections,
                                                       const DuplicatesRequest& request,
                                                       const CallContext& context);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_DUPLICATES_DUPLICATES_JOB_H_
