// Reads which files a collection has, and in which versions, from its items' metadata.

#ifndef TERCET_ENGINE_INDEXING_STORED_FILES_H_
#define TERCET_ENGINE_INDEXING_STORED_FILES_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/collections/snapshot.h"
#include "engine/indexing/checkouts.h"

namespace tercet::indexing {

// The items of one source file. Finding them reads no other file's. `snapshot` must outlive it.
class StoredFile {
 public:
  StoredFile(const Snapshot& snapshot, const FileLocation& location);

  // Whether they were made from the bytes with this digest, and none has been deleted since.
  bool MatchesSha256(std::string_view sha256) const;
  // The same from the bytes themselves. It also works for items that lack kFileDigestKey.
  bool MatchesContent(std::string_view content) const;
  // Whether they give the location as it is now: not another checkout's, nor as a release did.
  bool has_location() const { return has_location_; }
  bool was_named() const;

  std::vector<std::string> Ids() const;

 private:
  void Gather(const Snapshot& snapshot, const std::string& key);
  bool Matches(std::string_view key, std::string_view bytes) const;

  std::vector<ItemRef> items_;
  bool has_location_ = true;
};

// The items that indexing wrote, by their file's key, as Json::String reads it.
using ItemsByFile = std::map<std::string_view, std::vector<ItemRef>>;
void GroupByFile(const SegmentView& part, ItemsByFile& out);

// Decides which of a collection's files are gone. tercet/v1/indexing.proto has the rules.
class RemovalRule {
 public:
  struct Verdict {
    enum : uint8_t { kListed, kRemoved, kOther } kind;
    std::string path;  // In the caller's checkout, if it has one of the file's repository.
    bool named;        // No search of a folder need find it.
    std::string indexed_path;
  };

  RemovalRule(const ItemsByFile& stored, const Checkouts& checkouts, bool prune)
      : stored_(stored), checkouts_(checkouts), prune_(prune) {}

  void AddFile(const std::string& path) { AddKey(path, files_); }
  void AddKept(const std::string& path) { AddKey(path, kept_); }
  void AddRoot(const std::string& path);

  // `item` is any of the file's. Kept paths count as listed.
  Verdict Judge(ItemRef item) const;

 private:
  void AddKey(const std::string& path, absl::flat_hash_set<std::string>& keys) const;
  FileLocation LocationNow(ItemRef item) const;

  const ItemsByFile& stored_;
  const Checkouts& checkouts_;
  const bool prune_;
  absl::flat_hash_set<std::string> files_;
  absl::flat_hash_set<std::string> kept_;
  absl::flat_hash_set<std::string> roots_;
};

}  // namespace tercet::indexing

#endif  // TERCET_ENGINE_INDEXING_STORED_FILES_H_
