// A fingerprint of code that ignores its comments, its strings, and the names that it defines.

#ifndef TERCET_ENGINE_COLLECTIONS_DUPLICATES_SHINGLES_H_
#define TERCET_ENGINE_COLLECTIONS_DUPLICATES_SHINGLES_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/collections/duplicates/code_tokens.h"

namespace tercet {

inline constexpr size_t kShingleTokens = 4;

struct HashedToken {
  bool operator==(const HashedToken&) const = default;

  uint64_t hash;
  bool renameable;
};

// One for each of `tokens`, which are those of one item.
std::vector<HashedToken> HashTokens(const std::vector<CodeToken>& tokens);

// The distinct hashes of the text's runs of kShingleTokens tokens, sorted. A variable counts only
// by where it recurs within the run. Called functions, other objects' attributes, and the fields
// that a data type declares keep their names.
std::vector<uint64_t> Shingles(std::string_view text);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_DUPLICATES_SHINGLES_H_
