// A least-recently-used cache of the collections in memory, with a limit on its size.

#ifndef TERCET_ENGINE_COLLECTIONS_COLLECTION_CACHE_H_
#define TERCET_ENGINE_COLLECTIONS_COLLECTION_CACHE_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "engine/collections/snapshot.h"

namespace tercet {

using SharedSnapshot = std::shared_ptr<const Snapshot>;

// Whether the snapshot has every write that `info` counts.
inline bool Covers(const Snapshot& snapshot, const CollectionInfo& info) {
  return snapshot.info.SameHistory(info) && snapshot.info.version >= info.version;
}

struct Usage {
  int64_t items = 0;
  size_t host_bytes = 0;
  size_t gpu_bytes = 0;
};
void AddUsage(const Snapshot& snapshot, Usage& usage);
size_t HostBytes(const Snapshot& snapshot);

// Thread-safe. The store holds everything that is here, so any collection can be evicted and read
// again.
class CollectionCache {
 public:
  // 0, the default, means no limit.
  void set_max_bytes(size_t bytes) { max_bytes_ = bytes > 0 ? bytes : SIZE_MAX; }

  // Both return null if the collection is not cached. Use also marks it as the most recently used.
  SharedSnapshot Find(const std::string& name) const;
  SharedSnapshot Use(const std::string& name);
  Usage usage() const;

  // Keeps the cached snapshot instead, if that is later.
  void Publish(SharedSnapshot snapshot);
  void Remove(const std::string& name);
  void RemoveIf(absl::FunctionRef<bool(const CollectionInfo&)> is_stale);

  // Checks that the collection `name` could take `bytes` once the idle collections were evicted. A
  // collection is idle if no call is reading it.
  absl::Status CheckRoom(const std::string& name, size_t bytes) const;
  // Evicts idle collections, least recently used first, until `name` can take `bytes` or none is
  // left.
  void MakeRoom(const std::string& name, size_t bytes);

 private:
  struct Entry {
    bool idle() const { return snapshot.use_count() == 1; }

    SharedSnapshot snapshot;
    uint64_t last_use = 0;
  };

  std::atomic<size_t> max_bytes_ = SIZE_MAX;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  uint64_t uses_ = 0;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_COLLECTION_CACHE_H_
