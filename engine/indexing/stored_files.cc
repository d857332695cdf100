#include "engine/indexing/stored_files.h"

#include <algorithm>

#include "base/hash.h"
#include "base/indexed_items.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/utf8.h"
#include "engine/collections/metadata.h"

namespace tercet::indexing {
namespace {

// The string at `key` in an item's metadata. Empty if there is none.
std::string_view MetadataText(ItemRef item, std::string_view key) {
  const uint64_t hash = Hash(key);
  std::string_view text;
  for (std::string_view fields = item.segment->fields(item.row); !fields.empty();) {
    if (const MetadataField field = MetadataField::Unpack(fields); field.key == hash)
      text = field.text;
  }
  return text;
}

// What `path` reads back as from metadata. It differs only if the path is not UTF-8.
std::string StoredPath(const std::string& path) {
  if (FindInvalidUtf8(path) == std::string::npos) return path;
  const std::string json = JsonString(path);
  return JsonDocument::Parse(json)->root().String();
}

// Also with no final slash, so "/" becomes "".
std::string StoredFolder(const std::string& path) {
  return StoredPath(path.substr(0, path.find_last_not_of('/') + 1));
}

// Whether `path`, or a folder above it, is in `paths`.
bool IsUnderAny(std::string_view path, const absl::flat_hash_set<std::string>& paths) {
  for (; !paths.empty() && !paths.contains(ToAbsl(path)); path = path.substr(0, path.rfind('/'))) {
    if (path.find('/') == std::string_view::npos) return false;
  }
  return !paths.empty();
}

}  // namespace

StoredFile::StoredFile(const Snapshot& snapshot, const std::string& path) {
  // Its ids begin with "PATH::", and so follow "PATH:" in order.
  const std::string before = RepairUtf8(path) + ":";
  const std::string stored = StoredPath(path);
  snapshot.InOrder(before, [&](ItemRef item) {
    if (!item.id().starts_with(before)) return false;
    if (MetadataText(item, kSourceKey) == stored) items_.push_back(item);
    return true;
  });
}

bool StoredFile::Matches(std::string_view key, std::string_view bytes) const {
  if (items_.empty()) return false;
  const std::string digest = ItemDigest(bytes, items_.size());
  return std::ranges::all_of(items_,
                             [&](ItemRef item) { return MetadataText(item, key) == digest; });
}

bool StoredFile::MatchesSha256(std::string_view sha256) const {
  return Matches(kFileDigestKey, sha256);
}

bool StoredFile::MatchesContent(std::string_view content) const {
  return Matches(kDigestKey, content);
}

std::vector<std::string> StoredFile::Ids() const {
  std::vector<std::string> ids;
  ids.reserve(items_.size());
  for (const ItemRef item : items_) ids.emplace_back(item.id());
  return ids;
}

void RemovalRule::AddFile(const std::string& path) { files_.insert(StoredPath(path)); }
void RemovalRule::AddKept(const std::string& path) { kept_.insert(StoredFolder(path)); }
void RemovalRule::AddRoot(const std::string& path) { roots_.insert(StoredFolder(path)); }

RemovalRule::Verdict RemovalRule::Judge(std::string_view path) const {
  if (files_.contains(ToAbsl(path)) || IsUnderAny(path, kept_)) return kListed;
  // A search of a folder finds no JSON Lines, so the absence of such a file from it says nothing.
  const bool in_roots =
      IsJsonLines(path) ? roots_.contains(ToAbsl(path)) : IsUnderAny(path, roots_);
  return prune_ || in_roots ? kRemoved : kOther;
}

void GroupByPath(const SegmentView& part, ItemsByPath& out) {
  for (uint32_t row = 0; row < part.segment->size(); ++row) {
    if (!part.Has(row)) continue;
    const ItemRef item = {part.segment.get(), row};
    if (const std::string_view path = MetadataText(item, kSourceKey); !path.empty())
      out[path].push_back(item);
  }
}

}  // namespace tercet::indexing
