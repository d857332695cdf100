// A connection to PostgreSQL, whose values all travel in binary.

#ifndef TERCET_ENGINE_COLLECTIONS_STORE_POSTGRES_H_
#define TERCET_ENGINE_COLLECTIONS_STORE_POSTGRES_H_

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

struct pg_conn;
struct pg_result;

namespace tercet {

// For one thread at a time. A lost connection is UNAVAILABLE, and a full disk RESOURCE_EXHAUSTED.
class Postgres {
 public:
  class Row {
   public:
    Row(const pg_result* result, int index) : result_(result), index_(index) {}

    bool IsNull(int column) const;
    std::string_view Bytes(int column) const;
    int64_t Int(int column) const;  // The column must be a bigint.

   private:
    const pg_result* result_;
    int index_;
  };
  using Take = absl::FunctionRef<void(const Row&)>;

  // Parameters are passed as bytes. These two encode a bigint, and a bytea[].
  static std::string Int(int64_t value);
  static std::string Array(std::span<const std::string_view> values);

  explicit Postgres(std::string url) : url_(std::move(url)) {}

  // Outside a transaction it connects if need be, and retries once if an old connection turns out
  // to be lost. So a statement outside a transaction must be safe to run twice.
  absl::Status Run(
      const char* sql, std::initializer_list<std::string_view> parameters = {},
      Take take = [](const Row& /*row*/) {});

  // Inside another transaction, it only calls `body`. Its settings last only as long as it does,
  // since a pooler such as PgBouncer may give each transaction another session.
  absl::Status Transaction(const char* begin, absl::FunctionRef<absl::Status()> body);

 private:
  absl::Status Connect();
  // Waits until the statement has been sent and a result has come, as long as the database shows
  // signs of life.
  absl::Status AwaitResult();
  // Closes the connection to a database that has stopped answering.
  absl::Status GiveUp(absl::Status why);
  absl::Status RunOnce(const char* sql, std::initializer_list<std::string_view> parameters,
                       Take take);
  absl::Status Failure(const pg_result* result);

  const std::string url_;
  std::shared_ptr<pg_conn> connection_;
  bool in_transaction_ = false;
  // Until then statements fail at once, so that queued calls do not each wait their full time.
  std::chrono::steady_clock::time_point silent_until_;
  absl::Status silence_;
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_STORE_POSTGRES_H_
