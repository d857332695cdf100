// The store that replicas share. docs/internals/formats.md has its format.

#include <algorithm>
#include <utility>

#include "base/error_reason.h"
#include "base/status.h"
#include "engine/collections/store/postgres.h"
#include "engine/collections/store/store.h"

namespace tercet {
namespace {

constexpr int64_t kPostgresFormat = 1;
// A deletion is remembered for this many writes. A replica that is further behind rereads the whole
// collection.
constexpr int64_t kRememberedWrites = 1000;
constexpr size_t kStatementBytes = 16 << 20;
constexpr char kBeginWriting[] = "BEGIN ISOLATION LEVEL READ COMMITTED";

// A store of an earlier release gets this column with its first expiry.
constexpr char kAddExpiry[] =
    "ALTER TABLE tercet.collections ADD COLUMN IF NOT EXISTS expiry bigint NOT NULL DEFAULT 0";

// An index cannot hold the longest ids, so it holds their hashes.
constexpr const char* kTables[] = {
    "CREATE TABLE tercet.collections (number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name "
    "text COLLATE \"C\" NOT NULL UNIQUE, "
    "model bytea NOT NULL, revision bytea NOT NULL, dimensions bigint NOT NULL, items bigint NOT "
    "NULL DEFAULT 0, version bigint NOT NULL DEFAULT 0)",
    kAddExpiry,
    "CREATE TABLE tercet.items (collection bigint NOT NULL, key bytea NOT NULL, id bytea NOT NULL, "
    "text bytea, metadata bytea, vector bytea, "
    "version bigint NOT NULL, PRIMARY KEY (collection, key))",
    "CREATE INDEX ON tercet.items (collection, version)",
    "CREATE INDEX ON tercet.items (collection, version) WHERE vector IS NULL",
    "CREATE TABLE tercet.format AS SELECT 1::bigint AS version"};

class PostgresStore : public Store {
 public:
  explicit PostgresStore(std::string url) : sql_(std::move(url)) {}

  absl::Status Open() {
    return sql_.Transaction(kBeginWriting, [&] {
      // The lock keeps replicas that start together from both creating the schema. Its key is
      // "Trct".
      RETURN_IF_ERROR(sql_.Run("SELECT pg_advisory_xact_lock(1416782708)"));
      ASSIGN_OR_RETURN(const int64_t schemas,
                       Number("SELECT count(*) FROM pg_namespace WHERE nspname = 'tercet'"));
      if (schemas == 0) RETURN_IF_ERROR(sql_.Run("CREATE SCHEMA tercet"));
      ASSIGN_OR_RETURN(const int64_t tables,
                       Number("SELECT count(*) FROM pg_tables WHERE schemaname = 'tercet'"));
      for (const char* table : kTables) {
        if (tables == 0) RETURN_IF_ERROR(sql_.Run(table));
      }
      ASSIGN_OR_RETURN(const int64_t format, Annotate(Number("SELECT version FROM tercet.format"),
                                                      "the schema tercet is not a store"));
      if (format == kPostgresFormat) return absl::OkStatus();
      return absl::FailedPreconditionError(Cat("the store has format ", format,
                                               ", and this Tercet reads up to format ",
                                               kPostgresFormat, "; use a newer Tercet"));
    });
  }

  absl::StatusOr<std::vector<CollectionInfo>> List() override {
    std::vector<CollectionInfo> all;
    // Through JSON, the expiry can be asked for even if its column does not exist.
    RETURN_IF_ERROR(sql_.Run(
        "SELECT name, model, revision, dimensions, items, number, version, concat(tableoid, ' ', "
        "extract(epoch FROM pg_postmaster_start_time())), coalesce((to_jsonb(c) ->> "
        "'expiry')::bigint, 0) FROM tercet.collections c ORDER BY name",
        {}, [&](const Postgres::Row& row) {
          // The query was retried.
          if (!all.empty() && row.Bytes(0) <= all.back().name) all.clear();
          all.push_back({std::string(row.Bytes(0)), std::string(row.Bytes(1)),
                         std::string(row.Bytes(2)), static_cast<size_t>(row.Int(3)), row.Int(4),
                         row.Int(5), row.Int(6), std::string(row.Bytes(7)), row.Int(8)});
        }));
    return all;
  }

  absl::Status Create(const CollectionInfo& info) override {
    const absl::Status status = sql_.Transaction(kBeginWriting, [&] {
      if (info.expiry != 0) RETURN_IF_ERROR(AddExpiryColumn());
      CollectionInfo made = info;
      RETURN_IF_ERROR(sql_.Run(
          "INSERT INTO tercet.collections (name, model, revision, dimensions) VALUES ($1, $2, $3, "
          "$4) RETURNING number",
          {info.name, info.model, info.revision,
           Postgres::Int(static_cast<int64_t>(info.dimensions))},
          [&](const Postgres::Row& row) { made.number = row.Int(0); }));
      return info.expiry != 0 ? SetExpiry(made) : absl::OkStatus();
    });
    return absl::IsAlreadyExists(status) ? NameIsTaken(info.name) : status;
  }

  absl::Status Drop(const CollectionInfo& info) override {
    return sql_.Transaction(kBeginWriting, [&] {
      RETURN_IF_ERROR(sql_.Run("DELETE FROM tercet.collections WHERE number = $1",
                               {Postgres::Int(info.number)}));
      // In parts, since one long statement could not be told from a database that has hung.
      for (bool more = true; std::exchange(more, false);) {
        RETURN_IF_ERROR(sql_.Run(
            "WITH gone AS (DELETE FROM tercet.items WHERE ctid = ANY (ARRAY(SELECT ctid FROM "
            "tercet.items WHERE collection = $1 LIMIT 20000)) RETURNING 1) SELECT FROM gone LIMIT "
            "1",
            {Postgres::Int(info.number)}, [&](const Postgres::Row& /*row*/) { more = true; }));
      }
      return absl::OkStatus();
    });
  }

  absl::Status SetExpiry(const CollectionInfo& info) override {
    return sql_.Transaction(kBeginWriting, [&] {
      return sql_.Run(
          "UPDATE tercet.collections SET expiry = $2, version = $3 WHERE number = $1",
          {Postgres::Int(info.number), Postgres::Int(info.expiry), Postgres::Int(info.version)});
    });
  }

  absl::Status Rename(const CollectionInfo& info, const CollectionInfo& wanted,
                      const std::optional<CollectionInfo>& replaced) override {
    const absl::Status status = sql_.Transaction(kBeginWriting, [&] {
      if (replaced) RETURN_IF_ERROR(Drop(*replaced));
      return sql_.Run("UPDATE tercet.collections SET name = $2, expiry = $3 WHERE number = $1",
                      {Postgres::Int(info.number), wanted.name, Postgres::Int(wanted.expiry)});
    });
    return absl::IsAlreadyExists(status) ? NameIsTaken(wanted.name) : status;
  }

  absl::Status WithLock(const std::string& name, bool to_write,
                        absl::FunctionRef<absl::Status()> body) override {
    return sql_.Transaction(
        to_write ? kBeginWriting : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", [&] {
          if (!to_write) return body();
          bool locked = false;
          RETURN_IF_ERROR(sql_.Run(
              "SELECT FROM tercet.collections WHERE name = convert_from($1, 'UTF8') FOR UPDATE",
              {name}, [&](const Postgres::Row& /*row*/) { locked = true; }));
          // A collection that was created after this point would be visible, but not locked.
          return locked ? body()
                        : WithReason(ErrorReason::kCollectionNotFound,
                                     absl::NotFoundError(
                                         Cat("there is no collection '", name, "' any more")));
        });
  }

  absl::Status Read(const CollectionInfo& info,
                    absl::FunctionRef<void(const RecordView&)> take) override {
    int64_t count = 0;
    RETURN_IF_ERROR(ReadSince(info, 0, [&](const RecordView& record) {
      if (record.vector.empty()) return;
      take(record);
      ++count;
    }));
    if (count == info.items) return absl::OkStatus();
    return absl::DataLossError(Cat("the store is damaged: the collection '", info.name, "' has ",
                                   count, " of its ", info.items, " items"));
  }

  absl::StatusOr<std::optional<Changes>> ReadChanges(const CollectionInfo& info,
                                                     int64_t since) override {
    if (since > info.version || info.version - since > kRememberedWrites) return std::nullopt;
    Changes changes;
    RETURN_IF_ERROR(ReadSince(info, since, [&](const RecordView& record) {
      if (record.vector.empty()) {
        changes.removed.emplace_back(record.id);
        return;
      }
      changes.added.push_back({std::string(record.id), std::string(record.text),
                               std::string(record.metadata), std::string(record.vector)});
    }));
    return changes;
  }

  absl::Status Write(const CollectionInfo& info, std::span<const std::string> removed,
                     std::span<const Record> added) override {
    const std::string number = Postgres::Int(info.number);
    const std::string version = Postgres::Int(info.version);
    return sql_.Transaction(kBeginWriting, [&] {
      if (!removed.empty()) {
        RETURN_IF_ERROR(sql_.Run(
            "UPDATE tercet.items SET text = NULL, metadata = NULL, vector = NULL, version = $2 "
            "WHERE collection = $1 AND "
            "key = ANY (ARRAY(SELECT sha256(id) FROM unnest($3::bytea[]) id))",
            {number, version,
             Postgres::Array(std::vector<std::string_view>(removed.begin(), removed.end()))}));
      }
      for (std::span<const Record> rest = added; !rest.empty();)
        RETURN_IF_ERROR(InsertSome(number, version, rest));
      RETURN_IF_ERROR(sql_.Run(
          "DELETE FROM tercet.items WHERE collection = $1 AND vector IS NULL AND version = $2",
          {number, Postgres::Int(info.version - kRememberedWrites)}));
      return sql_.Run("UPDATE tercet.collections SET items = $2, version = $3 WHERE number = $1",
                      {number, Postgres::Int(info.items), version});
    });
  }

 private:
  absl::StatusOr<int64_t> Number(const char* sql) {
    int64_t number = 0;
    RETURN_IF_ERROR(sql_.Run(sql, {}, [&](const Postgres::Row& row) { number = row.Int(0); }));
    return number;
  }

  // It looks first, since ALTER TABLE shuts out every reader even if it has nothing to do.
  absl::Status AddExpiryColumn() {
    ASSIGN_OR_RETURN(const int64_t columns,
                     Number("SELECT count(*) FROM pg_attribute WHERE attrelid = "
                            "'tercet.collections'::regclass AND attname = 'expiry'"));
    return columns > 0 ? absl::OkStatus() : sql_.Run(kAddExpiry);
  }

  // An item that was deleted has no vector.
  absl::Status ReadSince(const CollectionInfo& info, int64_t since,
                         absl::FunctionRef<void(const RecordView&)> take) {
    bool whole = true;
    RETURN_IF_ERROR(sql_.Run(
        "SELECT id, text, metadata, vector FROM tercet.items WHERE collection = $1 AND version > "
        "$2",
        {Postgres::Int(info.number), Postgres::Int(since)}, [&](const Postgres::Row& row) {
          whole =
              whole && (row.IsNull(3) || row.Bytes(3).size() == info.dimensions * sizeof(float));
          if (whole) take({row.Bytes(0), row.Bytes(1), row.Bytes(2), row.Bytes(3)});
        }));
    return whole ? absl::OkStatus()
                 : absl::DataLossError(Cat("the store is damaged: a vector of the collection '",
                                           info.name, "' has changed"));
  }

  // Inserts as many of `records` as fit one statement, and removes them from the span.
  absl::Status InsertSome(const std::string& number, const std::string& version,
                          std::span<const Record>& records) {
    std::vector<std::string_view> columns[4];
    for (size_t bytes = 0; !records.empty() && bytes < kStatementBytes;
         records = records.subspan(1)) {
      const Record& one = records.front();
      for (size_t i = 0; const std::string* part : {&one.id, &one.text, &one.metadata, &one.vector})
        columns[i++].emplace_back(*part);
      bytes += one.bytes();
    }
    return sql_.Run(
        "INSERT INTO tercet.items SELECT $1, sha256(id), id, text, metadata, vector, $2 FROM "
        "unnest($3::bytea[], $4::bytea[], $5::bytea[], $6::bytea[]) AS given(id, text, metadata, "
        "vector) ON CONFLICT (collection, key) "
        "DO UPDATE SET text = excluded.text, metadata = excluded.metadata, vector = "
        "excluded.vector, version = excluded.version",
        {number, version, Postgres::Array(columns[0]), Postgres::Array(columns[1]),
         Postgres::Array(columns[2]), Postgres::Array(columns[3])});
  }

  Postgres sql_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url) {
  auto store = std::make_unique<PostgresStore>(url);
  RETURN_IF_ERROR(store->Open());
  return store;
}

}  // namespace tercet
