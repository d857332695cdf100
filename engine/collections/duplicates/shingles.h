// What is left of a piece of code when its comments, its strings and its own names are taken away.

#ifndef TERCET_ENGINE_COLLECTIONS_DUPLICATES_SHINGLES_H_
#define TERCET_ENGINE_COLLECTIONS_DUPLICATES_SHINGLES_H_

#include <cstdint>
#include <string_view>
#include <vector>

namespace tercet {

inline constexpr size_t kShingleTokens = 4;

// The distinct hashes of its runs of kShingleTokens tokens, sorted. A variable counts only by where
// it recurs in the run. Functions that are called, and other objects' attributes, keep their names.
std::vector<uint64_t> Shingles(std::string_view text);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_DUPLICATES_SHINGLES_H_
