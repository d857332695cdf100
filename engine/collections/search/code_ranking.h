// Ranking that knows code: names, paths, tests, and the other hits in a file. Authors put a topic
// in the names of definitions, files and folders, so query words there count extra. A file with
// several good hits is likely about the topic, but its first hit has already led the reader there.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_CODE_RANKING_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_CODE_RANKING_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/collections/search/selection.h"
#include "engine/collections/snapshot.h"

namespace tercet {

// How many of the best hybrid hits are ranked again.
inline constexpr size_t kCodeCandidates = 150;

// The cosine counts twice as much as BM25, and each as a share of the best candidate's. An item
// with no vector has BM25 alone.
inline float BlendedScore(const Hit& hit, bool has_cosines, float best_cosine,
                          float best_keywords) {
  const float keywords = hit.keywords / best_keywords;
  if (!has_cosines || hit.item.is_pending()) return keywords;
  return (keywords + 2 * std::max(hit.cosine, 0.0F) / best_cosine) / 3;
}

// Words such as "how" and "is" are rare in code, so BM25 would give them much weight.
std::string WithoutSmallWords(std::string_view query);

// Ranks `candidates`, which are hybrid's best, with the items that `query` names. If none of them
// is a chunk of a source file, they stay as they are. With no `cosines`, they are the best by
// keywords.
std::vector<Hit> RankAsCode(std::string_view query, const Snapshot& items, const Selection* cosines,
                            std::vector<Hit> candidates);

// The same for a query that is a definition, perhaps in another language, with this qualified name.
std::vector<Hit> RankAsCounterparts(std::string_view name, const Snapshot& items,
                                    const Selection* cosines, std::vector<Hit> candidates);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_CODE_RANKING_H_
