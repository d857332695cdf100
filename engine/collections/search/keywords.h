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
  // The statistics are of `whole`, so a filter changes no score. Hits are of `seen`, which has the
  // same segments. Both must outlive it.
  KeywordRanker(const Snapshot& whole, const Snapshot& seen);

  // The best `k` of those that hold a word of `query`.
  std::vector<Hit> Rank(std::string_view query, size_t k) const;

  // The exact best `k` by the fused score. `nearest` is the best by cosine: all, or at least k.
  std::vector<Hit> Fuse(std::string_view query, const Selection& cosines,
                        const std::vector<Hit>& nearest, size_t k) const;

 private:
  struct Scores {
    std::vector<std::vector<float>> by_part;  // And then by row.
    double ideal = 0;  // What an item of the usual length gets that holds each known word once.
  };

  Scores Score(std::string_view query) const;

  const Snapshot& whole_;
  const Snapshot& seen_;
  double mean_length_ = 0;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_KEYWORDS_H_
