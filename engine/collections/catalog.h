// The named collections: in the store, and once used, in memory.

#ifndef TERCET_ENGINE_COLLECTIONS_CATALOG_H_
#define TERCET_ENGINE_COLLECTIONS_CATALOG_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/collections/residents.h"
#include "engine/collections/store/store.h"

namespace tercet {

// Its methods wait for the disk, and are for one thread at a time, unless they say otherwise.
class Catalog {
 public:
  // With `for_cpu`, it builds the int8 codes as it writes, so that no search waits for them.
  Catalog(std::string path, bool for_cpu) : path_(std::move(path)), for_cpu_(for_cpu) {}

  // Whether other servers write to the store. Then only Load is sure to be current.
  bool shared() const { return IsPostgresUrl(path_); }

  // Any thread may call these three.
  Residents& residents() { return residents_; }
  // Null if the collection is not in memory.
  SharedSnapshot Loaded(const std::string& name) const { return residents_.Find(name); }
  Usage usage() const { return residents_.usage(); }

  // The store is opened when it is first needed, and made only for a collection.
  absl::StatusOr<std::vector<CollectionInfo>> List();
  absl::StatusOr<CollectionInfo> Describe(const std::string& name);
  absl::Status Create(const CollectionInfo& info);
  absl::Status Drop(const std::string& name);
  absl::StatusOr<SharedSnapshot> Load(const std::string& name);

  // Deletes and writes in one step, unless the collection is no longer like `expected`. Gives how
  // many of `removed` it had. It is refused if it adds to the collection, and there is no room.
  absl::StatusOr<int64_t> Write(const CollectionInfo& expected,
                                std::span<const std::string> removed,
                                std::span<const Record> added);
  // Deletes the ids that `choose` picks from the collection as it is, with no write in between.
  absl::StatusOr<int64_t> Delete(
      const std::string& name, absl::FunctionRef<std::vector<std::string>(const Snapshot&)> choose);

 private:
  absl::Status OpenStore(bool make);
  // These are called while the store holds the collection.
  absl::StatusOr<SharedSnapshot> CatchUp(const std::string& name);
  absl::StatusOr<SharedSnapshot> ReadWhole(const CollectionInfo& info);
  absl::StatusOr<int64_t> Apply(const Snapshot& before, std::span<const std::string> removed,
                                std::span<const Record> added, SharedSnapshot& after);

  // Holds the collection for `write`, and publishes the snapshot that it leaves, if any.
  absl::StatusOr<int64_t> Change(
      const std::string& name,
      absl::FunctionRef<absl::StatusOr<int64_t>(const Snapshot&, SharedSnapshot&)> write);
  void BuildIndexes(const Snapshot& snapshot) const;
  void Publish(SharedSnapshot snapshot);

  const std::string path_;
  const bool for_cpu_;
  std::unique_ptr<Store> store_;
  Residents residents_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_CATALOG_H_
