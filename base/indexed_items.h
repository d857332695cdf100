// How indexing names the items of a file, and what it keeps in their metadata. Stored collections
// depend on all of it, so none of it may change.

#ifndef TERCET_BASE_INDEXED_ITEMS_H_
#define TERCET_BASE_INDEXED_ITEMS_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "base/hash.h"
#include "base/status.h"

namespace tercet {

// The path of the file that the item is from.
inline constexpr char kSourceKey[] = "_source";
// ItemDigest of that file's bytes, or of a record's line.
inline constexpr char kDigestKey[] = "_digest";
// ItemDigest of the file's SHA-256, which shows a change without the bytes. Older items lack it.
inline constexpr char kFileDigestKey[] = "_file_digest";
// "REPOSITORY:/PATH", for a file in a repository. Its items' ids then begin with this.
inline constexpr char kPlaceKey[] = "_place";
// Marks a file that was named, and that a search of its folder may therefore not find.
inline constexpr char kNamedKey[] = "_named";
// Marks an item whose vector is zeros, until it is embedded. Its metadata ends with this key.
inline constexpr char kPendingKey[] = "_pending";
inline constexpr std::string_view kPendingEnding = R"(,"_pending":true})";
// The id of a record whose id is a number.
inline constexpr char kNumberKey[] = "_id";

// The keys above, which users are not shown and cannot set.
inline bool IsPrivateKey(std::string_view key) {
  return key == kSourceKey || key == kDigestKey || key == kFileDigestKey || key == kPlaceKey ||
         key == kNamedKey || key == kPendingKey || key == kNumberKey;
}

// A repository with no remote is named by this and the start of its first commit's hash.
inline constexpr std::string_view kCommitPrefix = "commit-";

// `below` is empty for the repository's top folder, and otherwise begins with a slash.
inline std::string PlaceIn(std::string_view repository, std::string_view below) {
  return Cat(repository, ":", below);
}

// It covers the number of items that the file gave, so that a deleted item shows as a change too.
inline std::string ItemDigest(std::string_view bytes, size_t item_count = 1) {
  return HashText(Hash(bytes, item_count));
}

// Such a file holds records, one a line, and not source code. "-" is standard input.
inline bool IsJsonLines(std::string_view path) {
  return path == "-" || absl::EndsWithIgnoreCase(ToAbsl(path), ".jsonl") ||
         absl::EndsWithIgnoreCase(ToAbsl(path), ".ndjson");
}

}  // namespace tercet

#endif  // TERCET_BASE_INDEXED_ITEMS_H_
