// Creates, changes and reads named collections. The store has a thread of its own, so that no
// worker waits for the disk.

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
  std::string model;  // The model that made the records' vectors, as NAME or NAME@REVISION.
  std::vector<Record> records;  // A record with no vector has its text embedded.
  std::vector<std::string> removed;
  bool reuse_vectors = false;  // Keep the stored vector of a record whose text has not changed.
  Overflow overflow = Overflow::kTruncate;
  bool embeds_repeats = true;  // If false, records with one text count as one embedding.
};
struct UpsertResult {
  int64_t embedded = 0;
  int64_t truncated = 0;
  int64_t removed = 0;
  Executions ran;
};

// A collection, and the part of it that a filter lets through.
struct CollectionView {
  SharedSnapshot all;
  Snapshot filtered;
};

struct ExportRequest {
  std::string collection;
  std::string filter;
  std::string after;  // The page begins after this id.
  int64_t most = 0;   // The most items; 0 for as many as fill a page.
  bool texts = true;
  bool vectors = true;
};
struct Page {
  SharedSnapshot snapshot;
  std::vector<ItemRef> items;
  std::string last;  // The id to continue after, or empty on the last page.
};

// Thread-safe. It must outlive its calls, and each call's arguments must too.
class Collections {
 public:
  Collections(Workers& workers, const StoreOptions& store, bool for_cpu, Device& cpu);

  Workers& workers() const { return workers_; }
  // For opening the store at start-up, and for status reports.
  Catalog& catalog() { return writer_->catalog; }
  // Limits the collections' host memory; 0 means no limit. Idle collections are evicted to make
  // room, and a write that still does not fit is refused. Reads, deletes and drops are never
  // refused.
  void set_max_bytes(size_t bytes) { cache_.set_max_bytes(bytes); }
  // An expired collection vanishes at once. To free its room, call Catalog::DropExpired when this
  // is due.
  ExpiryAlarm& expiry_alarm() { return alarm_; }

  Async<absl::StatusOr<std::vector<CollectionInfo>>> List(const CallContext& context);
  Async<absl::StatusOr<CollectionInfo>> Describe(const std::string& name,
                                                 const CallContext& context);
  // If the server has the wanted model, it supplies the revision, and the dimensions unless they
  // are set.
  Async<absl::StatusOr<CollectionInfo>> Create(CollectionInfo& wanted, const CallContext& context,
                                               bool checks_model = true,
                                               int64_t expires_in_seconds = 0);
  // Puts off the collection's expiry until that long from now. Fails if it has none.
  Async<absl::Status> Renew(const std::string& name, int64_t expires_in_seconds,
                            const CallContext& context);
  Async<absl::Status> Drop(const std::string& name, const CallContext& context);
  Async<absl::StatusOr<UpsertResult>> Upsert(UpsertRequest& request, const CallContext& context);
  // Takes either ids or a filter. Returns how many items were deleted.
  Async<absl::StatusOr<int64_t>> Delete(const std::string& name, std::vector<std::string>& ids,
                                        const std::string& filter, const CallContext& context);
  // Writes the records, with their vectors, that `make` derives from the collection. No other
  // write comes in between.
  Async<absl::Status> Rewrite(const std::string& name,
                              std::function<std::vector<Record>(const Snapshot&)> make,
                              const CallContext& context);
  Async<absl::StatusOr<Page>> Export(const ExportRequest& request, const CallContext& context);

  Async<absl::StatusOr<CollectionView>> Open(const std::string& name, const std::string& filter,
                                             const CallContext& context);
  // Embeds texts with the collection's own model.
  Async<absl::StatusOr<Embedded>> Embed(const CollectionInfo& info, EmbedRequest& request,
                                        Embedder::Blame blame, const CallContext& context);

  Async<absl::StatusOr<SharedSnapshot>> Load(const std::string& name, const CallContext& context);
  // Runs `task` on the thread that writes to the store.
  Async<absl::Status> WithCatalog(const CallContext& context,
                                  const std::function<absl::Status(Catalog&)>& task);

 private:
  // A connection to the store, with the thread that waits for it.
  struct StoreThread {
    StoreThread(const StoreOptions& store, bool for_cpu, CollectionCache& cache, ExpiryAlarm& alarm,
                Device& cpu);

    // `task` returns an absl::Status or an absl::StatusOr.
    template <typename T>
    Async<T> Run(const CallContext& context, std::function<T(Catalog&)> task);

    Catalog catalog;
    std::unique_ptr<TaskLane> lane;
    // Declared last, so that it drains before the other members are destroyed.
    std::unique_ptr<Scheduler> scheduler;
  };

  // Whether the cache's snapshot, which may be null, can be used without asking the store.
  bool IsCurrent(const SharedSnapshot& cached) const;

  Workers& workers_;
  CollectionCache cache_;
  ExpiryAlarm alarm_;
  const std::shared_ptr<StoreThread> writer_;
  // A shared store has another for reading, since a write may wait for other servers.
  const std::shared_ptr<StoreThread> reader_;
};

// Checks the name, and the length of the model's.
absl::Status CheckNames(const CollectionInfo& info);
// It also charges the call for writing the record.
absl::Status CheckRecord(const Record& record, size_t dimensions, const CallContext& context);

// Checks that `model`, which a request says made its vectors, is the collection's. A request that
// `has_vectors` must name it.
absl::Status CheckModel(const CollectionInfo& info, const std::string& model, bool has_vectors);

// For jobs that would give a wrong answer if some items had no vector yet.
absl::Status CheckHasVectors(const Snapshot& items);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_COLLECTIONS_H_
