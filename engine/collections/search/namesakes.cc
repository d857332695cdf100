#include "engine/collections/search/namesakes.h"

#include <span>

#include "absl/container/flat_hash_set.h"
#include "base/checkpoint.h"
#include "engine/collections/search/words.h"

namespace tercet {

void AddNamesakes(std::string_view symbol, const Snapshot& items, const Selection* cosines,
                  absl::FunctionRef<bool(const CodeLabel&, ItemRef)> is_wanted,
                  std::vector<Hit>& hits) {
  constexpr size_t kMaxNamesakes = 1000;
  WordReader reader;
  const std::vector<uint64_t> words = reader.Read(UnqualifiedName(symbol));
  absl::flat_hash_set<std::string_view> known;
  for (const Hit& hit : hits) known.insert(hit.item.id());
  const size_t most = hits.size() + kMaxNamesakes;
  for (const SegmentView& part :
       words.empty() ? std::span<const SegmentView>() : std::span(items.parts)) {
    for (const WordIndex::Posting posting : part.segment->names().Find(words.back())) {
      Checkpoint();
      const ItemRef item = {part.segment.get(), posting.row};
      if (hits.size() < most && part.Has(item.row) && !known.contains(item.id()) &&
          is_wanted(CodeLabel(item.segment->fields(item.row)), item))
        hits.push_back({item, 0, cosines != nullptr ? cosines->CosineWith(item) : 0});
    }
  }
}

}  // namespace tercet
