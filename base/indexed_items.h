// How indexing names the items of a file, and what it keeps in their metadata. Stored collections
// depend on all of it, so none of it may change.

#ifndef TERCET_BASE_INDEXED_ITEMS_H_
#define TERCET_BASE_INDEXED_ITEMS_H_

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "base/hash.h"
#include "base/status.h"
#include "base/utf8.h"

namespace tercet {

// The path of the file that the item is from.
inline constexpr char kSourceKey[] = "_source";
// ItemDigest of that file's bytes, or of a record's line.
inline constexpr char kDigestKey[] = "_digest";
// ItemDigest of the file's SHA-256, which shows a change without the bytes. Older items lack it.
inline constexpr char kFileDigestKey[] = "_file_digest";
// The id of a record whose id is a number.
inline constexpr char kNumberKey[] = "_id";

// It covers the number of items that the file gave, so that a deleted item shows as a change too.
inline std::string ItemDigest(std::string_view bytes, size_t item_count = 1) {
  return HashText(Hash(bytes, item_count));
}

// Such a file holds records, one a line, and not source code. "-" is standard input.
inline bool IsJsonLines(std::string_view path) {
  return path == "-" || absl::EndsWithIgnoreCase(ToAbsl(path), ".jsonl") ||
         absl::EndsWithIgnoreCase(ToAbsl(path), ".ndjson");
}

// Only a huge literal makes a longer chunk. Its item has this much of it.
inline constexpr size_t kMaxChunkTextBytes = 1 << 20;

// Gives a file's chunks their ids, in order: "PATH::NAME", then "PATH::NAME#2" and so on. An id has
// no line number, so that an edit elsewhere in the file leaves the chunk its vector.
class ChunkIds {
 public:
  explicit ChunkIds(std::string_view path) : prefix_(RepairUtf8(path) + "::") {}

  // Nothing for a scrap between definitions, such as `try:`, which gets no item.
  std::optional<std::string> Next(const std::string& name, size_t bytes, bool between_definitions) {
    if (between_definitions && bytes < kMinBytes) return std::nullopt;
    const int use = ++uses_[name];
    return Cat(prefix_, RepairUtf8(name), use > 1 ? Cat("#", use) : "");
  }

 private:
  static constexpr size_t kMinBytes = 20;

  const std::string prefix_;
  std::map<std::string, int> uses_;
};

}  // namespace tercet

#endif  // TERCET_BASE_INDEXED_ITEMS_H_
