// Finds definitions by name. A name's uses can outnumber a search's candidates, and crowd it out.

#ifndef TERCET_ENGINE_COLLECTIONS_SEARCH_NAMESAKES_H_
#define TERCET_ENGINE_COLLECTIONS_SEARCH_NAMESAKES_H_

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/collections/code_label.h"
#include "engine/collections/search/selection.h"
#include "engine/collections/snapshot.h"

namespace tercet {

// Adds to `hits` the wanted items whose names hold the last part of `symbol`. They get their
// cosines, unless `cosines` is null, and no score.
void AddNamesakes(std::string_view symbol, const Snapshot& items, const Selection* cosines,
                  absl::FunctionRef<bool(const CodeLabel&, ItemRef)> is_wanted,
                  std::vector<Hit>& hits);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_SEARCH_NAMESAKES_H_
