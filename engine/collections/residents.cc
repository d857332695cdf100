#include "engine/collections/residents.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/status.h"

// Freeing a collection is slow, so each method that removes one keeps it until after the lock.

namespace tercet {

void AddUsage(const Snapshot& snapshot, Usage& usage) {
  usage.items += snapshot.info.items;
  usage.host_bytes += HostBytes(snapshot);
  for (const Part& part : snapshot.parts) usage.gpu_bytes += part.segment->gpu_copy().bytes();
}

size_t HostBytes(const Snapshot& snapshot) {
  size_t bytes = 0;
  for (const Part& part : snapshot.parts) bytes += part.segment->host_bytes();
  return bytes;
}

SharedSnapshot Residents::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = residents_.find(name);
  return found != residents_.end() ? found->second.snapshot : nullptr;
}

SharedSnapshot Residents::Use(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = residents_.find(name);
  if (found == residents_.end()) return nullptr;
  found->second.last_use = ++uses_;
  return found->second.snapshot;
}

Usage Residents::usage() const {
  const std::lock_guard lock(mutex_);
  Usage all;
  for (const auto& [name, resident] : residents_) AddUsage(*resident.snapshot, all);
  return all;
}

void Residents::Publish(SharedSnapshot snapshot) {
  const std::lock_guard lock(mutex_);
  Resident& resident = residents_[snapshot->info.name];
  resident.snapshot.swap(snapshot);
  resident.last_use = ++uses_;
}

void Residents::Remove(const std::string& name) {
  RemoveIf([&](const CollectionInfo& info) { return info.name == name; });
}

void Residents::RemoveIf(absl::FunctionRef<bool(const CollectionInfo&)> is_stale) {
  std::vector<SharedSnapshot> removed;
  const std::lock_guard lock(mutex_);
  std::erase_if(residents_, [&](const auto& entry) {
    if (!is_stale(entry.second.snapshot->info)) return false;
    removed.push_back(entry.second.snapshot);
    return true;
  });
}

absl::Status Residents::CheckRoom(const std::string& name, size_t bytes) const {
  size_t in_use = 0;
  const std::lock_guard lock(mutex_);
  for (const auto& [other, resident] : residents_) {
    if (other != name && !resident.idle()) in_use += HostBytes(*resident.snapshot);
  }
  const size_t most = max_bytes_;
  if (bytes + in_use <= most) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      Cat("the collection '", name, "' would take ", bytes, " bytes of memory",
          bytes > most ? "" : Cat(" beside the ", in_use, " of others that are in use"),
          ", over the limit of ", most, " (--max-collection-bytes); nothing was written"));
}

void Residents::MakeRoom(const std::string& name, size_t bytes) {
  std::vector<SharedSnapshot> removed;
  const std::lock_guard lock(mutex_);
  std::vector<const Resident*> idle;
  for (const auto& [other, resident] : residents_) {
    if (other == name) continue;
    bytes += HostBytes(*resident.snapshot);
    if (resident.idle()) idle.push_back(&resident);
  }
  std::ranges::sort(idle, {}, &Resident::last_use);
  for (const Resident* resident : idle) {
    if (bytes <= max_bytes_) break;
    removed.push_back(resident->snapshot);
    // An index that is built meanwhile may have made it larger than it was counted.
    bytes -= std::min(bytes, HostBytes(*removed.back()));
    residents_.erase(removed.back()->info.name);
  }
}

}  // namespace tercet
