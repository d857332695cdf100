// Fuzzes what collections read: their items' text, and a store's file.

#include <algorithm>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/utf8.h"
#include "engine/collections/duplicates/code_tokens.h"
#include "engine/collections/duplicates/shingles.h"
#include "engine/collections/search/words.h"
#include "engine/collections/store/store.h"
#include "tests/fuzz/fuzz.h"

namespace tercet::fuzz {
namespace {

void CheckCode(std::string_view text) {
  const char* end = text.data();
  for (const CodeToken& token : CodeTokens(text)) {
    Require(!token.text.empty() && token.text.data() >= end, "tokens are empty or overlap");
    end = token.text.data() + token.text.size();
  }
  Require(end <= text.data() + text.size());
  const std::vector<uint64_t> shingles = Shingles(text);
  Require(std::ranges::adjacent_find(shingles, std::greater_equal()) == shingles.end());

  if (FindInvalidUtf8(text) != std::string::npos) return;
  // A text, as a query, finds each of its own words.
  WordReader reader;
  const std::vector<uint64_t>& words = reader.Read(text);
  for (const QueryWord& word : QueryWords(text)) Require(std::ranges::count(words, word.whole) > 0);
}

// A damaged store is refused, or else it gives as many whole items as it says.
void CheckStore(std::string_view bytes) {
  std::filesystem::remove_all(TemporaryPath("store"));
  const absl::StatusOr<std::unique_ptr<Store>> store =
      OpenSqliteStore({TemporaryFile("store/s.db", bytes)});
  if (!store.ok()) return;
  for (const CollectionInfo& info : (*store)->List().value_or(std::vector<CollectionInfo>())) {
    int64_t items = 0;
    const absl::Status read = (*store)->Read(info, [&](const RecordView& record) {
      Require(record.vector.size() == info.dimensions * sizeof(float));
      ++items;
    });
    Require(!read.ok() || items == info.items);
  }
}

const Registration kCollectionsTargets = {{"code", CheckCode}, {"store", CheckStore}};

}  // namespace
}  // namespace tercet::fuzz
