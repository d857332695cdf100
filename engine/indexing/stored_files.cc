#include "engine/indexing/stored_files.h"

#include <algorithm>

#include "base/checkpoint.h"
#include "base/hash.h"
#include "base/indexed_items.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/path_text.h"
#include "base/utf8.h"
#include "engine/collections/metadata.h"

namespace tercet::indexing {
namespace {

// The string at `key` in an item's metadata. Empty if there is none.
std::string_view MetadataText(ItemRef item, std::string_view key) {
  return FindField(item.segment->fields(item.row), key).value_or(MetadataField()).text;
}

std::string MetadataPath(ItemRef item, std::string_view key) {
  return PathFromJsonString(MetadataText(item, key));
}

bool IsNamed(ItemRef item) {
  return FindField(item.segment->fields(item.row), kNamedKey).has_value();
}

std::string_view FileKeyOf(ItemRef item) {
  const std::string_view place = MetadataText(item, kPlaceKey);
  return place.empty() ? MetadataText(item, kSourceKey) : place;
}

// What `path` reads back as from metadata. It differs only if the path is not UTF-8.
std::string StoredPath(const std::string& path) {
  if (FindInvalidUtf8(path) == std::string::npos) return path;
  const std::string json = JsonString(path);
  return JsonDocument::Parse(json)->root().String();
}

// Whether `path`, or a folder above it, is in `paths`.
bool IsUnderAny(std::string_view path, const absl::flat_hash_set<std::string>& paths) {
  for (; !paths.empty() && !paths.contains(ToAbsl(path)); path = path.substr(0, path.rfind('/'))) {
    if (path.find('/') == std::string_view::npos) return false;
  }
  return !paths.empty();
}

}  // namespace

StoredFile::StoredFile(const Snapshot& snapshot, const FileLocation& location) {
  if (!location.place.empty()) {
    Gather(snapshot, location.path);
    has_location_ = items_.empty();
  }
  Gather(snapshot, location.key());
  has_location_ = has_location_ && !items_.empty() &&
                  MetadataPath(items_[0], kSourceKey) == location.path &&
                  !MetadataText(items_[0], "relative_path").empty();
}

void StoredFile::Gather(const Snapshot& snapshot, const std::string& key) {
  // Its ids begin with "KEY::", and so follow "KEY:" in order.
  const std::string before = RepairUtf8(key) + ":";
  const std::string stored = StoredPath(key);
  snapshot.InOrder(before, [&](ItemRef item) {
    if (!item.id().starts_with(before)) return false;
    if (FileKeyOf(item) == stored) items_.push_back(item);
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

bool StoredFile::was_named() const { return !items_.empty() && IsNamed(items_.back()); }

std::vector<std::string> StoredFile::Ids() const {
  std::vector<std::string> ids;
  ids.reserve(items_.size());
  for (const ItemRef item : items_) ids.emplace_back(item.id());
  return ids;
}

void GroupByFile(const SegmentView& part, ItemsByFile& out) {
  for (uint32_t row = 0; row < part.segment->size(); ++row) {
    if (!part.Has(row)) continue;
    const ItemRef item = {part.segment.get(), row};
    if (const std::string_view key = FileKeyOf(item); !key.empty()) out[key].push_back(item);
  }
}

void RemovalRule::AddKey(const std::string& path, absl::flat_hash_set<std::string>& keys) const {
  Checkpoint(std::ssize(path));
  const FileLocation location = checkouts_.Locate(WithoutFinalSlash(path));
  if (!location.is_repeat) keys.insert(location.key());
}

void RemovalRule::AddRoot(const std::string& path) {
  AddKey(path, roots_);
  const std::string folder = WithoutFinalSlash(path) + '/';
  const Checkouts::Names& all = checkouts_.repositories();
  for (auto inner = all.lower_bound(folder); inner != all.end() && inner->first.starts_with(folder);
       ++inner)
    AddKey(inner->first, roots_);
}

// A file keeps its place if the caller has its repository, or has only put another repository in
// the same folder, as a CI runner does. Any other file is whatever is at its path now. So a
// repository that gains its first commit, or a remote, keeps its files.
FileLocation RemovalRule::LocationNow(ItemRef item) const {
  const std::string path = MetadataPath(item, kSourceKey);
  const std::string place = MetadataPath(item, kPlaceKey);
  FileLocation by_path = checkouts_.Locate(path);
  if (place.empty()) return by_path;
  const std::string repository = MetadataPath(item, "repository");
  const std::string relative_path = MetadataPath(item, "relative_path");
  if (const std::string* folder = checkouts_.FolderOf(repository))
    return {Cat(*folder, "/", relative_path), relative_path, repository, place};
  const bool was_replaced = !by_path.place.empty() && by_path.relative_path == relative_path;
  if (was_replaced && !repository.starts_with(kCommitPrefix))
    return {path, relative_path, repository, place};
  return by_path;
}

RemovalRule::Verdict RemovalRule::Judge(ItemRef item) const {
  const FileLocation now = LocationNow(item);
  const std::string& key = now.key();
  const std::string stored_key = StoredPath(key);
  constexpr std::string_view kFoundInFolders[] = {".py", ".pyi", ".ipynb", ".rs"};
  const bool named = IsNamed(item) || std::ranges::none_of(kFoundInFolders, [&](auto ending) {
                       return now.path.ends_with(ending);
                     });
  const bool has_old_key = stored_key != FileKeyOf(item);
  // The same file has been written under its new key since.
  const bool is_leftover = has_old_key && stored_.contains(stored_key);
  if (!is_leftover && (IsUnderAny(key, kept_) || files_.contains(key))) {
    const bool will_be_leftover = has_old_key && files_.contains(key);
    return {will_be_leftover ? Verdict::kOther : Verdict::kListed, now.path, named,
            MetadataPath(item, kSourceKey)};
  }
  const bool in_roots = named && !is_leftover ? roots_.contains(key) : IsUnderAny(key, roots_);
  return {prune_ || in_roots ? Verdict::kRemoved : Verdict::kOther, now.path, named,
          MetadataPath(item, kSourceKey)};
}

}  // namespace tercet::indexing
