// A thin wrapper around SQLite's C interface, with errors in users' terms.

#ifndef TERCET_ENGINE_COLLECTIONS_STORE_SQLITE_H_
#define TERCET_ENGINE_COLLECTIONS_STORE_SQLITE_H_

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

struct sqlite3;
struct sqlite3_stmt;

namespace tercet {

// For one thread at a time.
class Sqlite {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using Values = std::initializer_list<std::variant<int64_t, std::string_view, Blob>>;

  class Statement {
   public:
    // Calls `on_row` for each row, which Int and Bytes then read.
    absl::Status Run(Values values, absl::FunctionRef<absl::Status()> on_row);
    absl::Status Run(Values values);
    int64_t Int(int column) const;
    std::string_view Bytes(int column) const;

   private:
    friend class Sqlite;
    Statement(const Sqlite& database, sqlite3_stmt* handle);

    const Sqlite* database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  };

  // The file must exist. It is opened for reading alone if it cannot be written.
  absl::Status Open(const std::string& path);

  absl::StatusOr<Statement> Prepare(const std::string& sql) const;
  absl::Status Run(const std::string& sql, Values values = {}) const;
  // The first column of the last row, or 0 if there is none.
  absl::StatusOr<int64_t> Number(const std::string& sql, Values values = {}) const;
  // Commits what `body` does, or else undoes it. Inside another transaction, it is part of that.
  absl::Status Transaction(absl::FunctionRef<absl::Status()> body, bool to_write = true) const;

  absl::Status Damage(std::string_view what) const;

 private:
  absl::Status Error() const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_ = {nullptr, nullptr};
};

}  // namespace tercet

#endif  // TERCET_ENGINE_COLLECTIONS_STORE_SQLITE_H_
