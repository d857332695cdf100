#include "engine/collections/store/sqlite.h"

#include <sqlite3.h>

#include <cerrno>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "base/status.h"

namespace tercet {

Sqlite::Statement::Statement(const Sqlite& database, sqlite3_stmt* handle)
    : database_(&database), handle_(handle, sqlite3_finalize) {}

absl::Status Sqlite::Statement::Run(Values values, absl::FunctionRef<absl::Status()> on_row) {
  sqlite3_stmt* const handle = handle_.get();
  const absl::Cleanup reset = [&] { sqlite3_reset(handle); };
  for (int place = 1; const auto& value : values) {
    int code = SQLITE_OK;
    if (const auto* number = std::get_if<int64_t>(&value)) {
      code = sqlite3_bind_int64(handle, place, *number);
    } else if (const auto* blob = std::get_if<Blob>(&value)) {
      code =
          sqlite3_bind_blob64(handle, place, blob->bytes.data(), blob->bytes.size(), SQLITE_STATIC);
    } else {
      const auto text = std::get<std::string_view>(value);
      code = sqlite3_bind_text64(handle, place, text.empty() ? "" : text.data(), text.size(),
                                 SQLITE_STATIC, SQLITE_UTF8);
    }
    if (code != SQLITE_OK) return database_->Error();
    ++place;
  }
  while (true) {
    errno = 0;
    const int code = sqlite3_step(handle);
    if (code != SQLITE_ROW) return code == SQLITE_DONE ? absl::OkStatus() : database_->Error();
    RETURN_IF_ERROR(on_row());
  }
}

absl::Status Sqlite::Statement::Run(Values values) {
  return Run(values, [] { return absl::OkStatus(); });
}

int64_t Sqlite::Statement::Int(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

std::string_view Sqlite::Statement::Bytes(int column) const {
  const void* data = sqlite3_column_blob(handle_.get(), column);
  return {static_cast<const char*>(data),
          static_cast<size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

absl::Status Sqlite::Open(const std::string& path) {
  path_ = path;
  sqlite3* handle = nullptr;
  const int code =
      sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_ = {handle, sqlite3_close};
  if (code != SQLITE_OK) return Error();
  sqlite3_busy_timeout(handle, 30'000);  // A backup may be reading it.
  return absl::OkStatus();
}

absl::StatusOr<Sqlite::Statement> Sqlite::Prepare(const std::string& sql) const {
  sqlite3_stmt* handle = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &handle, nullptr) != SQLITE_OK)
    return Error();
  return Statement(*this, handle);
}

absl::Status Sqlite::Run(const std::string& sql, Values values) const {
  return Number(sql, values).status();
}

absl::StatusOr<int64_t> Sqlite::Number(const std::string& sql, Values values) const {
  ASSIGN_OR_RETURN(Statement statement, Prepare(sql));
  int64_t number = 0;
  RETURN_IF_ERROR(statement.Run(values, [&] {
    number = statement.Int(0);
    return absl::OkStatus();
  }));
  return number;
}

absl::Status Sqlite::Transaction(absl::FunctionRef<absl::Status()> body, bool to_write) const {
  if (sqlite3_get_autocommit(handle_.get()) == 0) return body();
  RETURN_IF_ERROR(Run(to_write ? "BEGIN IMMEDIATE" : "BEGIN"));
  const absl::Cleanup undo = [&] {
    if (sqlite3_get_autocommit(handle_.get()) == 0)
      sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  };
  RETURN_IF_ERROR(body());
  return Run("COMMIT");
}

absl::Status Sqlite::Damage(std::string_view what) const {
  return absl::DataLossError(
      Cat("the store ", path_, " is damaged: ", what,
          "; restore it from a copy, or export what can still be read to a new store"));
}

absl::Status Sqlite::Error() const {
  const int cause =
      sqlite3_system_errno(handle_.get()) != 0 ? sqlite3_system_errno(handle_.get()) : errno;
  const int code = sqlite3_errcode(handle_.get());
  const std::string message = sqlite3_errmsg(handle_.get());
  const bool of_system = code == SQLITE_IOERR || code == SQLITE_CANTOPEN;
  const std::string detail =
      of_system && cause != 0 ? Cat(message, " (", std::strerror(cause), ")") : message;
  if (code == SQLITE_FULL || (of_system && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)))
    return absl::ResourceExhaustedError(
        Cat("the disk has no room for the store ", path_, ", so nothing was written: ", detail));
  // Tercet's statements are valid, so an error in one means that a table has been altered.
  if (code == SQLITE_CORRUPT || code == SQLITE_ERROR || code == SQLITE_CONSTRAINT)
    return Damage(message);
  if (code == SQLITE_NOTADB)
    return absl::DataLossError(Cat(path_, " is not a Tercet store, or is damaged: ", message));
  if (code == SQLITE_NOMEM) return absl::ResourceExhaustedError("the server ran out of memory");
  return absl::FailedPreconditionError(Cat("cannot use the store ", path_, ": ", detail));
}

}  // namespace tercet
