// Making, changing and reading named collections. The disk has a thread of its own, so that no
// worker waits for it.

#ifndef TERCET_ENGINE_COLLECTIONS_COLLECTIONS_H_
#define TERCET_ENGINE_COLLECTIONS_COLLECTIONS_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/collections/catalog.h"
#include "engine/collections/workers.h"

namespace tercet {

struct UpsertRequest {
  std::string collection;
  std::string model;            // NAME or NAME@REVISION, that made the records' vectors.
  std::vector<Record> records;  // One with no vector is embedded.
  std::vector<std::string> removed;
  bool reuse_vectors = false;  // Of records whose text has not changed.
  Overflow overflow = Overflow::kTruncate;
};
struct UpsertResult {
  int64_t embedded = 0;
  int64_t truncated = 0;
  int64_t removed = 0;
  Executions ran;
};

// A collection, and the part of it that a filter lets through.
struct View {
  SharedSnapshot whole;
  Snapshot seen;
};

struct ExportRequest {
  std::string collection;
  std::string filter;
  std::string after;  // An id.
  int64_t most = 0;   // 0 for as many as fill a page.
  bool texts = true;
  bool vectors = true;
};
struct Page {
  SharedSnapshot snapshot;
  std::vector<Ref> items;
  std::string last;  // Empty at the end.
};

// Thread-safe. It must outlive its calls, and each call's arguments must too.
class Collections {
 public:
  // `disk` is a workspace on the CPU.
  Collections(Workers& workers, std::string store, bool for_cpu, std::unique_ptr<Workspace> disk);

  Workers& workers() const { return workers_; }
  // For the start, and for status.
  Catalog& catalog() { return catalog_; }
  // Limits the host memory of the collections; 0 for no limit. Idle ones leave memory to make room,
  // and a write that still has none is refused. Reads, deletes and drops never are.
  void set_max_bytes(size_t bytes) { catalog_.residents().set_max_bytes(bytes); }

  Async<absl::StatusOr<std::vector<CollectionInfo>>> List(const CallContext& options);
  Async<absl::StatusOr<CollectionInfo>> Describe(const std::string& name,
                                                 const CallContext& options);
  // A model that the server has gives the revision, and the dimensions unless they are set.
  Async<absl::StatusOr<CollectionInfo>> Create(CollectionInfo& wanted, const CallContext& options);
  Async<absl::Status> Drop(const std::string& name, const CallContext& options);
  Async<absl::StatusOr<UpsertResult>> Upsert(UpsertRequest& request, const CallContext& options);
  // Takes ids or a filter. Gives how many items went.
  Async<absl::StatusOr<int64_t>> Delete(const std::string& name, std::vector<std::string>& ids,
                                        const std::string& filter, const CallContext& options);
  Async<absl::StatusOr<Page>> Export(const ExportRequest& request, const CallContext& options);

  Async<absl::StatusOr<View>> Open(const std::string& name, const std::string& filter,
                                   const CallContext& options);
  // With the collection's own model.
  Async<absl::StatusOr<Embedded>> Embed(const CollectionInfo& info, EmbedRequest& request,
                                        std::function<std::string(size_t)> field,
                                        const CallContext& options);

 private:
  Async<absl::StatusOr<SharedSnapshot>> Load(const std::string& name, const CallContext& options);
  template <typename T>
  Async<absl::StatusOr<T>> OnDisk(const CallContext& options,
                                  std::function<absl::StatusOr<T>()> task);

  Workers& workers_;
  Catalog catalog_;
  std::unique_ptr<TaskLane> disk_;
  std::unique_ptr<Scheduler>
      disk_scheduler_;  // Last, so that it drains while the rest still lives.
};

// `model` is what a request names as the maker of its vectors. It must, if it `has_vectors`.
absl::Status CheckModel(const CollectionInfo& info, const std::string& model, bool has_vectors);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_COLLECTIONS_H_
