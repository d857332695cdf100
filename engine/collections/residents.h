// The collections that are in memory, and the limit on how much of it they take.

#ifndef TERCET_ENGINE_COLLECTIONS_RESIDENTS_H_
#define TERCET_ENGINE_COLLECTIONS_RESIDENTS_H_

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

struct Usage {
  int64_t items = 0;
  size_t host_bytes = 0;
  size_t gpu_bytes = 0;
};
void AddUsage(const Snapshot& snapshot, Usage& usage);
size_t HostBytes(const Snapshot& snapshot);

// Thread-safe. The store has all that is here, so any collection can leave and be read again.
class Residents {
 public:
  // 0 for no limit, as at first.
  void set_max_bytes(size_t bytes) { max_bytes_ = bytes > 0 ? bytes : SIZE_MAX; }

  // Both give null if the collection is not here. Use also puts it last in line to leave.
  SharedSnapshot Find(const std::string& name) const;
  SharedSnapshot Use(const std::string& name);
  Usage usage() const;

  void Publish(SharedSnapshot snapshot);
  void Remove(const std::string& name);
  void RemoveIf(absl::FunctionRef<bool(const CollectionInfo&)> is_stale);

  // Whether the collection `name` could take `bytes`, once the idle ones had left. One is idle if
  // no call is reading it.
  absl::Status CheckRoom(const std::string& name, size_t bytes) const;
  // Removes idle collections, the longest unused first, until it could or none is left.
  void MakeRoom(const std::string& name, size_t bytes);

 private:
  struct Resident {
    bool idle() const { return snapshot.use_count() == 1; }

    SharedSnapshot snapshot;
    uint64_t last_use = 0;
  };

  std::atomic<size_t> max_bytes_ = SIZE_MAX;
  mutable std::mutex mutex_;
  std::map<std::string, Resident> residents_;
  uint64_t uses_ = 0;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_RESIDENTS_H_
