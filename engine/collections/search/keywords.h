// Ranking by BM25, alone or fused with the cosine.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_KEYWORDS_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_KEYWORDS_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "engine/collections/search/selection.h"
#include "engine/collections/snapshot.h"

namespace tercet {

// Thread-safe.
class KeywordRanker {
 public:
  // The statistics come from `all`, so a filter changes no score. Hits come from `filtered`, which
  // has the same segments. Both must outlive the ranker.
  KeywordRanker(const Snapshot& all, const Snapshot& filtered);

  // The best `k` of the items that contain a word of `query`.
  std::vector<Hit> Rank(std::string_view query, size_t k) const;

  // The exact best `k` by the fused score. `nearest` holds the best items by cosine: at least k, or
  // all of them. It is exact unless more than `max_others` of the rest could be among the best.
  std::vector<Hit> Fuse(std::string_view query, const Selection& cosines,
                        const std::vector<Hit>& nearest, size_t k, size_t max_others) const;

 private:
  struct Scores {
    std::vector<std::vector<float>> by_part;  // Indexed by segment, then by row.
    // The score of an item of average length that has each known query word once.
    double ideal = 0;
  };

  Scores Score(std::string_view query) const;

  const Snapshot& all_;
  const Snapshot& filtered_;
  double mean_length_ = 0;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_KEYWORDS_H_
