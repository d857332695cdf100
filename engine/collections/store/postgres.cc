#include "engine/collections/store/postgres.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "base/file.h"
#include "base/status.h"
#include "engine/collections/store/store.h"

namespace tercet {
namespace {

using SteadyClock = std::chrono::steady_clock;

// Longer than a wait for a lock, during which the database sends nothing.
constexpr int kMaxSilenceSeconds = 15;
constexpr char kDownKey[] = "tercet/database_down";

// An acknowledged write must be on the disk, and a frozen replica must not keep its locks, or hold
// up the others.
constexpr char kTransactionSettings[] =
    "SELECT set_config('idle_in_transaction_session_timeout', '120s', true), "
    "set_config('lock_timeout', '10s', true), CASE WHEN current_setting('synchronous_commit') = "
    "'off' THEN set_config('synchronous_commit', 'on', true) END";

absl::Status Down(absl::Status status) {
  status.SetPayload(kDownKey, absl::Cord());
  return status;
}

void AppendWord(uint32_t value, std::string& out) {
  value = htobe32(value);
  out.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

std::string FirstLine(const char* message) {
  const std::string_view text = message;
  return std::string(text.substr(0, text.find('\n')));
}

}  // namespace

bool IsDatabaseDown(const absl::Status& status) { return status.GetPayload(kDownKey).has_value(); }

bool Postgres::Row::IsNull(int column) const { return PQgetisnull(result_, index_, column) != 0; }

std::string_view Postgres::Row::Bytes(int column) const {
  return {PQgetvalue(result_, index_, column),
          static_cast<size_t>(PQgetlength(result_, index_, column))};
}

int64_t Postgres::Row::Int(int column) const {
  uint64_t value = 0;
  Bytes(column).copy(reinterpret_cast<char*>(&value), sizeof(value));
  return static_cast<int64_t>(be64toh(value));
}

std::string Postgres::Int(int64_t value) {
  const uint64_t swapped = htobe64(value);
  return {reinterpret_cast<const char*>(&swapped), sizeof(swapped)};
}

std::string Postgres::Array(std::span<const std::string_view> values) {
  constexpr uint32_t kByteaType = 17;
  std::string out;
  // An array's header: one dimension, no nulls, the element type, the length, and the first index.
  for (const uint32_t word : {1U, 0U, kByteaType, static_cast<uint32_t>(values.size()), 1U})
    AppendWord(word, out);
  for (const std::string_view value : values) {
    AppendWord(value.size(), out);
    out.append(value);
  }
  return out;
}

absl::Status Postgres::Connect() {
  // libpq's own message could quote the password.
  PQconninfoOption* const parsed = PQconninfoParse(url_.c_str(), nullptr);
  if (parsed == nullptr)
    return absl::FailedPreconditionError(
        "the store's URL is malformed; percent-encode its password");
  std::string hosts = GetEnv("PGHOST");
  for (const PQconninfoOption* option = parsed; option->keyword != nullptr; ++option) {
    if (option->val != nullptr && std::string_view(option->keyword).starts_with("host"))
      hosts = option->val;
  }
  PQconninfoFree(parsed);
  // Of several hosts, libpq would take the first that answers, even if that is a standby.
  const bool several = hosts.find(',') != std::string::npos;
  const char* const wanted =
      several && GetEnv("PGTARGETSESSIONATTRS").empty() ? "read-write" : nullptr;
  // These defaults bound the wait for a host that has vanished. The URL comes last, so it can
  // override them.
  const char* const keys[] = {
      "connect_timeout",           "tcp_user_timeout",     "keepalives_idle", "keepalives_interval",
      "fallback_application_name", "target_session_attrs", "dbname",          nullptr};
  const char* const values[] = {"5", "15000", "10", "2", "tercetd", wanted, url_.c_str(), nullptr};
  const SteadyClock::time_point start = SteadyClock::now();
  connection_.reset(PQconnectdbParams(keys, values, 1), PQfinish);
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    const absl::Status why = Failure(nullptr);
    if (SteadyClock::now() - start >= std::chrono::seconds(2)) return GiveUp(why);
    return several || PQpingParams(keys, values, 1) != PQPING_OK ? Down(why) : why;
  }
  PQsetNoticeProcessor(connection_.get(), [](void* /*state*/, const char* /*message*/) {}, nullptr);
  PQsetnonblocking(connection_.get(), 1);
  return absl::OkStatus();
}

absl::Status Postgres::GiveUp(absl::Status why) {
  connection_.reset();
  silent_until_ = SteadyClock::now() + std::chrono::seconds(1);
  return silence_ = Down(std::move(why));
}

absl::Status Postgres::AwaitResult() {
  PGconn* const connection = connection_.get();
  for (int unsent = 0; (unsent = PQflush(connection)) != 0 || PQisBusy(connection) != 0;) {
    if (unsent < 0) return Failure(nullptr);
    pollfd watched = {PQsocket(connection),
                      unsent > 0 ? int16_t{POLLIN | POLLOUT} : int16_t{POLLIN}, 0};
    if (poll(&watched, 1, 1000 * kMaxSilenceSeconds) == 0) {
      return GiveUp(absl::UnavailableError(
          Cat("the store's database: it has not answered for ", kMaxSilenceSeconds, " seconds")));
    }
    if (PQconsumeInput(connection) == 0) return Failure(nullptr);
  }
  return absl::OkStatus();
}

absl::Status Postgres::Failure(const pg_result* result) {
  const char* field = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const std::string_view state = field != nullptr ? field : "";
  const std::string message = Cat(
      "the store's database: ",
      FirstLine(state.empty() ? PQerrorMessage(connection_.get()) : PQresultErrorMessage(result)));
  // SQLSTATE classes: 08 is a failed connection, 57P a shutdown, and 25 a primary that has become a
  // standby.
  if (state.empty() || state.starts_with("08") || state.starts_with("57P") ||
      state.starts_with("25")) {
    connection_.reset();
    return absl::UnavailableError(message);
  }
  if (state == "55P03")
    return absl::UnavailableError(
        "the store's database: another server is still writing to the collection");
  if (state.starts_with("53")) return absl::ResourceExhaustedError(message);
  if (state == "23505") return absl::AlreadyExistsError(message);
  return state.starts_with("XX") ? absl::DataLossError(message)
                                 : absl::FailedPreconditionError(message);
}

absl::Status Postgres::RunOnce(const char* sql, std::initializer_list<std::string_view> parameters,
                               Take take) {
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (const std::string_view parameter : parameters) {
    values.push_back(parameter.empty() ? "" : parameter.data());
    lengths.push_back(static_cast<int>(parameter.size()));
  }
  const std::vector<int> binary(values.size(), 1);
  if (PQsendQueryParams(connection_.get(), sql, static_cast<int>(values.size()), nullptr,
                        values.data(), lengths.data(), binary.data(), 1) == 0)
    return Failure(nullptr);
  PQsetSingleRowMode(connection_.get());  // So that a collection is never in memory twice.
  absl::Status status;
  while (connection_ != nullptr) {
    RETURN_IF_ERROR(AwaitResult());
    const std::unique_ptr<PGresult, void (*)(PGresult*)> result(PQgetResult(connection_.get()),
                                                                PQclear);
    if (result == nullptr) break;
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) status.Update(Failure(result.get()));
    for (int i = 0; i < PQntuples(result.get()); ++i) take({result.get(), i});
  }
  return status;
}

absl::Status Postgres::Run(const char* sql, std::initializer_list<std::string_view> parameters,
                           Take take) {
  if (connection_ != nullptr) {
    const absl::Status status = RunOnce(sql, parameters, take);
    if (connection_ != nullptr || in_transaction_) return status;
  }
  if (in_transaction_)
    return absl::UnavailableError("the store's database: the connection was lost");
  if (SteadyClock::now() < silent_until_) return silence_;
  RETURN_IF_ERROR(Connect());
  return RunOnce(sql, parameters, take);
}

absl::Status Postgres::Transaction(const char* begin, absl::FunctionRef<absl::Status()> body) {
  if (in_transaction_) return body();
  RETURN_IF_ERROR(Run(begin));
  in_transaction_ = true;
  absl::Status status = Run(kTransactionSettings);
  if (status.ok()) status = body();
  status.Update(Run(status.ok() ? "COMMIT" : "ROLLBACK"));
  in_transaction_ = false;
  return status;
}

}  // namespace tercet
