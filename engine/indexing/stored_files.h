// Reads which files a collection has, and in which versions, from its items' metadata.

#ifndef TERCET_ENGINE_INDEXING_STORED_FILES_H_
#define TERCET_ENGINE_INDEXING_STORED_FILES_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/collections/snapshot.h"

namespace tercet::indexing {

// The items of one source file. Finding them reads no other file's. `snapshot` must outlive it.
class StoredFile {
 public:
  StoredFile(const Snapshot& snapshot, const std::string& path);

  // Whether they were made from the bytes with this digest, and none has been deleted since.
  bool MatchesSha256(std::string_view sha256) const;
  // The same from the bytes themselves. It also works for items that lack kFileDigestKey.
  bool MatchesContent(std::string_view content) const;

  std::vector<std::string> Ids() const;

 private:
  bool Matches(std::string_view key, std::string_view bytes) const;

  std::vector<ItemRef> items_;
};

// Decides which of a collection's files are gone. tercet/v1/indexing.proto has the rules.
class RemovalRule {
 public:
  enum Verdict : uint8_t { kListed, kRemoved, kOther };

  explicit RemovalRule(bool prune) : prune_(prune) {}

  void AddFile(const std::string& path);
  void AddKept(const std::string& path);
  void AddRoot(const std::string& path);

  // `path` is a key of ItemsByPath. Kept paths count as listed.
  Verdict Judge(std::string_view path) const;

 private:
  const bool prune_;
  absl::flat_hash_set<std::string> files_;
  absl::flat_hash_set<std::string> kept_;
  absl::flat_hash_set<std::string> roots_;
};

// The items that indexing wrote, by the path in their metadata, as Json::String reads it.
using ItemsByPath = std::map<std::string_view, std::vector<ItemRef>>;
void GroupByPath(const SegmentView& part, ItemsByPath& out);

}  // namespace tercet::indexing

#endif  // TERCET_ENGINE_INDEXING_STORED_FILES_H_
