// Ranking that knows code: names, paths, tests, and the other hits in a file. docs/search.md gives
// the reasons.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_CODE_RANKING_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_CODE_RANKING_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "engine/collections/search/selection.h"
#include "engine/collections/snapshot.h"

namespace tercet {

// How many of the best hybrid hits are ranked again.
inline constexpr size_t kCodeCandidates = 150;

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
