// The store as one SQLite file. docs/internals/formats.md has its format.

#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>

#include "base/file.h"
#include "base/hash.h"
#include "base/status.h"
#include "engine/collections/store/sqlite.h"
#include "engine/collections/store/store.h"
#include "engine/vectors/matrix.h"

namespace tercet {
namespace {

constexpr int64_t kApplicationId = 0x54726374;  // "Trct"
constexpr int64_t kSqliteFormat = 1;

// A change needs room for its journal, even one that frees room. So the lock file holds this much
// of the disk, and gives it up for a drop or a delete. That is enough to drop about 25 GB.
constexpr off_t kReserveBytes = 4 << 20;

// Rows carry checksums, since SQLite does not notice a corrupted value.
int64_t Checksum(std::initializer_list<std::string_view> parts) {
  uint64_t hash = 0;
  for (const std::string_view part : parts) hash = Hash(part, hash);
  return static_cast<int64_t>(hash);
}
int64_t Checksum(const RecordView& record) {
  return Checksum({record.id, record.text, record.metadata, record.vector});
}
int64_t Checksum(const CollectionInfo& info) {
  return Checksum({info.name, info.model, info.revision, Cat(info.dimensions)});
}
int64_t ExpiryChecksum(const CollectionInfo& info) {
  return Checksum({info.name, Cat(info.expiry)});
}

// A store gets these with its first expiry. Numbers are reused, so the trigger keeps a release that
// knows no expiries from leaving one behind for another collection.
constexpr const char* kExpiryTables[] = {
    "CREATE TABLE IF NOT EXISTS expiries (number INTEGER PRIMARY KEY, expiry INTEGER NOT NULL, "
    "checksum INTEGER NOT NULL)",
    "CREATE TRIGGER IF NOT EXISTS drop_expiry AFTER DELETE ON collections BEGIN DELETE FROM "
    "expiries WHERE number = old.number; END"};

class SqliteStore : public Store {
 public:
  SqliteStore(File file, std::optional<File> lock, bool shared)
      : file_(std::move(file)), lock_(std::move(lock)), shared_(shared) {}

  absl::Status Open(const std::string& path) {
    RETURN_IF_ERROR(sql_.Open(path));
    // With a rollback journal, the one file is whole whenever no write is under way.
    RETURN_IF_ERROR(sql_.Run("PRAGMA synchronous = EXTRA"));
    ASSIGN_OR_RETURN(const int64_t tables, sql_.Number("SELECT count(*) FROM sqlite_schema"));
    if (tables == 0 && file_.size() == 0) RETURN_IF_ERROR(SetUp());
    ASSIGN_OR_RETURN(const int64_t owner, sql_.Number("PRAGMA application_id"));
    if (owner != kApplicationId)
      return absl::FailedPreconditionError(Cat(path, " is not a Tercet store"));
    ASSIGN_OR_RETURN(const int64_t format, sql_.Number("PRAGMA user_version"));
    if (format == kSqliteFormat) return absl::OkStatus();
    if (format < kSqliteFormat) return sql_.Damage("it gives no format");
    return absl::FailedPreconditionError(Cat("the store ", path, " has format ", format,
                                             ", and this Tercet reads up to format ", kSqliteFormat,
                                             "; use a newer Tercet"));
  }

  absl::StatusOr<std::vector<CollectionInfo>> List() override {
    ASSIGN_OR_RETURN(const int64_t has_expiries,
                     sql_.Number("SELECT count(*) FROM sqlite_schema WHERE name = 'expiries'"));
    ASSIGN_OR_RETURN(
        Sqlite::Statement rows,
        sql_.Prepare(Cat("SELECT name, model, revision, dimensions, items, c.checksum, ",
                         has_expiries > 0 ? "expiry, e.checksum FROM collections c LEFT JOIN "
                                            "expiries e USING (number)"
                                          : "0, 0 FROM collections c",
                         " ORDER BY name")));
    std::vector<CollectionInfo> all;
    RETURN_IF_ERROR(rows.Run({}, [&] {
      all.push_back({std::string(rows.Bytes(0)), std::string(rows.Bytes(1)),
                     std::string(rows.Bytes(2)), static_cast<size_t>(rows.Int(3)), rows.Int(4)});
      CollectionInfo& info = all.back();
      info.expiry = rows.Int(6);
      return Checksum(info) == rows.Int(5) &&
                     (info.expiry == 0 || ExpiryChecksum(info) == rows.Int(7))
                 ? absl::OkStatus()
                 : sql_.Damage("a collection's description has changed");
    }));
    if (!shared_) return all;
    // It changes with each commit of another connection, after which any copy may be stale.
    ASSIGN_OR_RETURN(const int64_t foreign_writes, sql_.Number("PRAGMA data_version"));
    for (CollectionInfo& info : all) info.era = Cat(foreign_writes);
    return all;
  }

  absl::Status Create(const CollectionInfo& info) override {
    HoldReserve();
    return sql_.Transaction([&] {
      ASSIGN_OR_RETURN(const int64_t taken,
                       sql_.Number("SELECT count(*) FROM collections WHERE name = ?", {info.name}));
      if (taken > 0) return NameIsTaken(info.name);
      RETURN_IF_ERROR(sql_.Run("INSERT INTO collections VALUES (NULL, ?, ?, ?, ?, 0, ?)",
                               {info.name, info.model, info.revision,
                                static_cast<int64_t>(info.dimensions), Checksum(info)}));
      if (info.expiry != 0) {
        for (const char* statement : kExpiryTables) RETURN_IF_ERROR(sql_.Run(statement));
        RETURN_IF_ERROR(SetExpiry(info));
      }
      ASSIGN_OR_RETURN(const std::string table, TableOf(info));
      return sql_.Run(Cat("CREATE TABLE ", table,
                          " (id TEXT NOT NULL UNIQUE, text TEXT NOT NULL, metadata TEXT NOT NULL, "
                          "vector BLOB NOT NULL, checksum INTEGER NOT NULL)"));
    });
  }

  absl::Status Drop(const CollectionInfo& info) override {
    only_removed_ = true;
    return FreeRoom([&] { return Remove(info); });
  }

  absl::Status SetExpiry(const CollectionInfo& info) override {
    return sql_.Run(
        "INSERT OR REPLACE INTO expiries SELECT number, ?, ? FROM collections WHERE name = ?",
        {info.expiry, ExpiryChecksum(info), info.name});
  }

  absl::Status Rename(const CollectionInfo& info, const CollectionInfo& wanted,
                      const std::optional<CollectionInfo>& replaced) override {
    return sql_.Transaction([&] {
      // Not Drop, whose second try on a full disk would be a transaction of its own.
      if (replaced) RETURN_IF_ERROR(Remove(*replaced));
      RETURN_IF_ERROR(sql_.Run("UPDATE collections SET name = ?, checksum = ? WHERE name = ?",
                               {wanted.name, Checksum(wanted), info.name}));
      return SetExpiry(wanted);
    });
  }

  absl::Status Read(const CollectionInfo& info,
                    absl::FunctionRef<void(const RecordView&)> take) override {
    ASSIGN_OR_RETURN(const std::string table, TableOf(info));
    ASSIGN_OR_RETURN(Sqlite::Statement rows,
                     sql_.Prepare(Cat("SELECT id, text, metadata, vector, checksum FROM ", table)));
    int64_t count = 0;
    RETURN_IF_ERROR(rows.Run({}, [&] {
      const RecordView record = {rows.Bytes(0), rows.Bytes(1), rows.Bytes(2), rows.Bytes(3)};
      if (Checksum(record) != rows.Int(4) ||
          record.vector.size() != info.dimensions * sizeof(float))
        return sql_.Damage(Cat("an item of the collection '", info.name, "' has changed"));
      take(record);
      ++count;
      return absl::OkStatus();
    }));
    if (count == info.items) return absl::OkStatus();
    return sql_.Damage(
        Cat("the collection '", info.name, "' has ", count, " of its ", info.items, " items"));
  }

  absl::Status Write(const CollectionInfo& info, std::span<const std::string> removed,
                     std::span<const Record> added) override {
    const auto write = [&] {
      ASSIGN_OR_RETURN(const std::string table, TableOf(info));
      ASSIGN_OR_RETURN(Sqlite::Statement remove,
                       sql_.Prepare(Cat("DELETE FROM ", table, " WHERE id = ?")));
      for (const std::string& id : removed) RETURN_IF_ERROR(remove.Run({id}));
      ASSIGN_OR_RETURN(Sqlite::Statement add, sql_.Prepare(Cat("INSERT OR REPLACE INTO ", table,
                                                               " VALUES (?, ?, ?, ?, ?)")));
      for (const Record& one : added)
        RETURN_IF_ERROR(add.Run(
            {one.id, one.text, one.metadata, Sqlite::Blob{one.vector}, Checksum(ViewOf(one))}));
      return sql_.Run("UPDATE collections SET items = ? WHERE name = ?", {info.items, info.name});
    };
    if (added.empty() && !shared_) return FreeRoom(write);
    only_removed_ = added.empty();
    if (!only_removed_) HoldReserve();
    return sql_.Transaction(write);
  }

  absl::Status WithLock(const std::string& /*name*/, bool to_write,
                        absl::FunctionRef<absl::Status()> body) override {
    if (!shared_) return body();
    only_removed_ = false;
    const absl::Status status = sql_.Transaction(body, to_write);
    return absl::IsResourceExhausted(status) && only_removed_ ? FreeRoom(body) : status;
  }

 private:
  absl::Status Remove(const CollectionInfo& info) const {
    ASSIGN_OR_RETURN(const std::string table, TableOf(info));
    RETURN_IF_ERROR(sql_.Run(Cat("DROP TABLE ", table)));
    return sql_.Run("DELETE FROM collections WHERE name = ?", {info.name});
  }

  // It leaves as much again free, or a write that reuses the room of a drop would have no journal.
  void HoldReserve() const {
    struct statvfs disk = {};
    if (lock_ && lock_->size() == 0 && fstatvfs(lock_->descriptor(), &disk) == 0 &&
        disk.f_bavail * disk.f_frsize >= 2 * kReserveBytes)
      std::ignore = posix_fallocate(lock_->descriptor(), 0, kReserveBytes);
  }

  // Runs a transaction that only removes, even if the disk is full.
  absl::Status FreeRoom(absl::FunctionRef<absl::Status()> remove) const {
    absl::Status status = sql_.Transaction(remove);
    if (!absl::IsResourceExhausted(status)) return status;
    if (lock_) std::ignore = ftruncate(lock_->descriptor(), 0);
    // Debian's SQLite overwrites what it deletes, which puts all of that in the journal.
    ASSIGN_OR_RETURN(const int64_t overwrites, sql_.Number("PRAGMA secure_delete"));
    RETURN_IF_ERROR(sql_.Run("PRAGMA secure_delete = 0"));
    status = sql_.Transaction(remove);
    sql_.Run(Cat("PRAGMA secure_delete = ", overwrites)).IgnoreError();
    return status;
  }

  absl::Status SetUp() {
    // Larger pages waste less around vectors.
    RETURN_IF_ERROR(sql_.Run("PRAGMA page_size = 32768"));
    return sql_.Transaction([&] {
      // Another server may have been quicker.
      ASSIGN_OR_RETURN(const int64_t tables, sql_.Number("SELECT count(*) FROM sqlite_schema"));
      if (tables > 0) return absl::OkStatus();
      RETURN_IF_ERROR(sql_.Run(Cat("PRAGMA application_id = ", kApplicationId)));
      RETURN_IF_ERROR(sql_.Run(Cat("PRAGMA user_version = ", kSqliteFormat)));
      return sql_.Run(
          "CREATE TABLE collections (number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, model "
          "TEXT NOT NULL, "
          "revision TEXT NOT NULL, dimensions INTEGER NOT NULL, items INTEGER NOT NULL, checksum "
          "INTEGER NOT NULL)");
    });
  }

  absl::StatusOr<std::string> TableOf(const CollectionInfo& info) const {
    ASSIGN_OR_RETURN(const int64_t number,
                     sql_.Number("SELECT number FROM collections WHERE name = ?", {info.name}));
    return Cat("items_", number);
  }

  const File file_;  // Closed after `sql_`, since closing it drops SQLite's own locks.
  const std::optional<File> lock_;
  const bool shared_;
  bool only_removed_ = false;  // Whether the latest Write or Drop added nothing.
  Sqlite sql_;
};

// It waits a little, since a private server that holds the lock may be about to exit.
absl::Status LockStore(const File& file, const StoreOptions& options) {
  const std::string& store = options.path;
  // Where the file cannot take an exclusive lock, as on NFS, a shared one would block SQLite's.
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno != EWOULDBLOCK)
    return FileError("lock", store);
  const int kind = options.shares_file ? LOCK_SH : LOCK_EX;
  for (int tries = 0; flock(file.descriptor(), kind | LOCK_NB) != 0; ++tries) {
    if (errno != EWOULDBLOCK) return FileError("lock", store);
    if (tries == 100) {
      return absl::AbortedError(
          Cat("the store ", store,
              " is in use by another server; call that one, or choose another file with --store"));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const StoreOptions& options) {
  const std::string& given = options.path;
  // SQLite gives some relative names, such as ":memory:", other meanings.
  std::error_code error;
  const std::filesystem::path path = std::filesystem::absolute(given, error);
  if (!error) std::filesystem::create_directories(path.parent_path(), error);
  absl::StatusOr<File> file =
      error ? absl::UnknownError(error.message()) : File::Open(path, O_RDONLY | O_CREAT);
  if (!file.ok()) {
    return absl::FailedPreconditionError(Cat("cannot use the store ", given, ": ",
                                             file.status().message(),
                                             "; choose another with --store"));
  }
  // Earlier releases lock only the store itself, and a read-only folder allows no other lock. But
  // NFS refuses that one, since it needs a descriptor that can write. So either lock will do.
  absl::Status locked = LockStore(*file, options);
  std::optional<File> lock;
  absl::StatusOr<File> beside = File::Open(
      Cat(std::filesystem::weakly_canonical(path, error).string(), "-lock"), O_RDWR | O_CREAT);
  if (beside.ok() && !absl::IsAborted(locked))
    locked = LockStore(lock.emplace(*std::move(beside)), options);
  if (absl::IsAborted(locked)) return absl::FailedPreconditionError(locked.message());
  RETURN_IF_ERROR(locked);
  auto store =
      std::make_unique<SqliteStore>(*std::move(file), std::move(lock), options.shares_file);
  RETURN_IF_ERROR(store->Open(path));
  return store;
}

}  // namespace tercet
