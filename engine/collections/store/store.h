// Where collections last.

#ifndef TERCET_ENGINE_COLLECTIONS_STORE_STORE_H_
#define TERCET_ENGINE_COLLECTIONS_STORE_STORE_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "base/store_url.h"
#include "engine/collections/record.h"

namespace tercet {

struct Changes {
  std::vector<std::string> removed;
  std::vector<Record> added;
};

// For one thread at a time. Each write is atomic, and durable once it has returned. Damage is
// DATA_LOSS, and a full disk is RESOURCE_EXHAUSTED.
class Store {
 public:
  virtual ~Store() = default;

  // In order of name.
  virtual absl::StatusOr<std::vector<CollectionInfo>> List() = 0;
  // The name must be new. For the rest, the collection must exist.
  virtual absl::Status Create(const CollectionInfo& collection) = 0;
  virtual absl::Status Drop(const CollectionInfo& collection) = 0;

  // Gives every record, in any order. A view lasts until `take` returns.
  virtual absl::Status Read(const CollectionInfo& collection,
                            absl::FunctionRef<void(const RecordView&)> take) = 0;
  // Deletes, then writes. `collection` has the count of items, and the version, that result.
  virtual absl::Status Write(const CollectionInfo& collection, std::span<const std::string> removed,
                             std::span<const Record> added) = 0;

  // These two matter only where other servers write too.

  // While `body` runs, it sees no other server's change to the collection. Its own write is
  // durable only once this has returned.
  virtual absl::Status Hold(const std::string& /*name*/, bool /*to_write*/,
                            absl::FunctionRef<absl::Status()> body) {
    return body();
  }
  // Those after the version `since`. Nothing if they are no longer known.
  virtual absl::StatusOr<std::optional<Changes>> ReadChanges(const CollectionInfo& /*collection*/,
                                                             int64_t /*since*/) {
    return std::nullopt;
  }
};

inline absl::Status NameIsTaken(const std::string& name) {
  return absl::AlreadyExistsError("there is already a collection '" + name + "'");
}

// Makes its schema if need be. Any number of servers can share it.
absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url);

// Opens the SQLite file, and makes it and its folder if need be. No other server can open it then.
absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::string& path);

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_STORE_STORE_H_
