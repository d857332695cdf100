#include "engine/collections/collection_cache.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error_reason.h"
#include "base/status.h"

// Freeing a collection is slow, so each method that removes one frees it only after unlocking.

namespace tercet {

void AddUsage(const Snapshot& snapshot, Usage& usage) {
  usage.items += snapshot.info.items;
  usage.host_bytes += HostBytes(snapshot);
  for (const SegmentView& part : snapshot.parts)
    usage.gpu_bytes += part.segment->gpu_copy().bytes();
}

size_t HostBytes(const Snapshot& snapshot) {
  size_t bytes = 0;
  for (const SegmentView& part : snapshot.parts) bytes += part.segment->host_bytes();
  return bytes;
}

SharedSnapshot CollectionCache::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  return found != entries_.end() ? found->second.snapshot : nullptr;
}

SharedSnapshot CollectionCache::Use(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) return nullptr;
  found->second.last_use = ++uses_;
  return found->second.snapshot;
}

Usage CollectionCache::usage() const {
  const std::lock_guard lock(mutex_);
  Usage all;
  for (const auto& [name, entry] : entries_) AddUsage(*entry.snapshot, all);
  return all;
}

void CollectionCache::Publish(SharedSnapshot snapshot) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[snapshot->info.name];
  if (entry.snapshot == nullptr || !Covers(*entry.snapshot, snapshot->info))
    entry.snapshot.swap(snapshot);
  entry.last_use = ++uses_;
}

void CollectionCache::Remove(const std::string& name) {
  RemoveIf([&](const CollectionInfo& info) { return info.name == name; });
}

void CollectionCache::RemoveIf(absl::FunctionRef<bool(const CollectionInfo&)> is_stale) {
  std::vector<SharedSnapshot> removed;
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const auto& entry) {
    if (!is_stale(entry.second.snapshot->info)) return false;
    removed.push_back(entry.second.snapshot);
    return true;
  });
}

absl::Status CollectionCache::CheckRoom(const std::string& name, size_t bytes) const {
  size_t in_use = 0;
  const std::lock_guard lock(mutex_);
  for (const auto& [other, entry] : entries_) {
    if (other != name && !entry.idle()) in_use += HostBytes(*entry.snapshot);
  }
  const size_t most = max_bytes_;
  if (bytes + in_use <= most) return absl::OkStatus();
  return WithReason(
      ErrorReason::kCollectionTooLarge,
      absl::ResourceExhaustedError(
          Cat("the collection '", name, "' would take ", bytes, " bytes of memory",
              bytes > most ? "" : Cat(" beside the ", in_use, " of others that are in use"),
              ", over the limit of ", most, " (--max-collection-bytes); nothing was written")));
}

void CollectionCache::MakeRoom(const std::string& name, size_t bytes) {
  std::vector<SharedSnapshot> removed;
  const std::lock_guard lock(mutex_);
  std::vector<const Entry*> idle;
  for (const auto& [other, entry] : entries_) {
    if (other == name) continue;
    bytes += HostBytes(*entry.snapshot);
    if (entry.idle()) idle.push_back(&entry);
  }
  std::ranges::sort(idle, {}, &Entry::last_use);
  for (const Entry* entry : idle) {
    if (bytes <= max_bytes_) break;
    removed.push_back(entry->snapshot);
    // An index built since the count above may have made the collection larger.
    bytes -= std::min(bytes, HostBytes(*removed.back()));
    entries_.erase(removed.back()->info.name);
  }
}

}  // namespace tercet
