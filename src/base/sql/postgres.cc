#include "base/sql/postgres.h"

#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <cstdlib>

#include "base/secret.h"
#include "base/stop.h"
#include "base/text.h"

namespace filedge::sql {
namespace {

using Retry = Unavailable::Retry;

constexpr int kMillisecondsBetweenStopChecks = 50;

std::string first_line(std::string_view message) {
  message = trim(message.substr(0, message.find('\n')));
  if (message.ends_with('.')) message.remove_suffix(1);
  return std::string(message);
}

// libpq gives no error code for a failed connection.
bool is_refusal(std::string_view message) {
  return contains_any(message, {"authentication failed", "no password supplied", "does not exist", "pg_hba.conf",
                                "invalid", "certificate"});
}

std::string field(const PGresult* result, int code) {
  const char* text = PQresultErrorField(result, code);
  return text ? text : "";
}

int64_t rows_changed(PGresult* result) { return std::strtoll(PQcmdTuples(result), nullptr, 10); }

}  // namespace

std::optional<std::string> postgres_address_fault(const std::string& address) {
  if (starts_with_any(address, {"postgresql://", "postgres://"})) {
    // libpq would take part of such a password for the host or port, and then print it.
    const size_t at = address.rfind('@');
    if (at != std::string::npos && address.find_first_of("@/", address.find("://") + 3) != at) {
      return "in a user name, password or parameter, write @ as %40 and / as %2F";
    }
  }
  PQconninfoOption* parsed = PQconninfoParse(address.c_str(), nullptr);
  if (!parsed) return "write it as postgresql://user:password@host:5432/database, with a % in the password as %25";
  PQconninfoFree(parsed);
  return std::nullopt;
}

Postgres::Postgres(std::string address, Options options)
    : address_(std::move(address)), options_(std::move(options)), handle_(nullptr, PQfinish) {}

PGconn* Postgres::connected() {
  if (handle_) return handle_.get();
  // A new connection would carry on outside the transaction.
  if (in_transaction_) throw Unavailable(options_.role + ": the connection was lost.");

  // Later entries win, so the address can change the time-outs but not the encoding.
  const char* keys[] = {"connect_timeout",  "keepalives_idle",           "keepalives_interval",
                        "keepalives_count", "fallback_application_name", "target_session_attrs",
                        "dbname",           "client_encoding",           nullptr};
  const char* values[] = {"10",   "30",   "10", "3", "filedge", seeks_primary_ ? "read-write" : "", address_.c_str(),
                          "UTF8", nullptr};
  handle_.reset(PQconnectdbParams(keys, values, /*expand_dbname=*/1));
  if (PQstatus(handle_.get()) != CONNECTION_OK) {
    const std::string reason = first_line(PQerrorMessage(handle_.get()));
    handle_.reset();
    throw Unavailable(fmt::format("{} {}: {}.", options_.role, redact_url(address_), reason),
                      is_refusal(reason) ? Retry::kPointless : Retry::kWorthwhile);
  }
  PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
  return handle_.get();
}

int64_t Postgres::run(const std::string& statement, const Row& parameters, const RowHandler& on_row) {
  std::vector<std::string> texts(parameters.size());
  std::vector<const char*> values(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].is_null()) continue;
    texts[i] = parameters[i].text();
    values[i] = texts[i].c_str();
  }
  if (!PQsendQueryParams(connected(), statement.c_str(), static_cast<int>(values.size()), nullptr, values.data(),
                         nullptr, nullptr, 0)) {
    fail(nullptr);
  }

  const Result result = await_result();
  Row row(PQnfields(result.get()));
  for (int number = 0; on_row && number < PQntuples(result.get()); ++number) {
    for (int column = 0; column < PQnfields(result.get()); ++column) {
      row[column] = PQgetisnull(result.get(), number, column) ? Value() : PQgetvalue(result.get(), number, column);
    }
    on_row(row);
  }
  return rows_changed(result.get());
}

void Postgres::run_in_chunks(const std::string& statement, const Row& parameters, const RowHandler& on_row) {
  execute("DECLARE filedge_rows NO SCROLL CURSOR FOR " + statement, parameters);
  while (run("FETCH 2000 FROM filedge_rows", {}, on_row) > 0) continue;
  execute("CLOSE filedge_rows");
}

int64_t Postgres::copy_in(const std::string& statement, const std::function<std::string_view()>& next_chunk) {
  run_script(statement);
  for (std::string_view chunk = next_chunk(); !chunk.empty(); chunk = next_chunk()) {
    if (PQputCopyData(handle_.get(), chunk.data(), static_cast<int>(chunk.size())) != 1) fail(nullptr);
  }
  if (PQputCopyEnd(handle_.get(), nullptr) != 1) fail(nullptr);
  return rows_changed(await_result().get());
}

void Postgres::begin() {
  const auto timeout = std::max<int64_t>(1, static_cast<int64_t>(options_.lock_timeout_seconds * 1000));
  connected();
  in_transaction_ = true;
  run_script(fmt::format(
      "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {}; "
      "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
      timeout));
}

void Postgres::begin_snapshot() {
  connected();
  in_transaction_ = true;
  run_script("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
}

void Postgres::commit() {
  // COMMIT of a failed transaction is answered with success.
  if (PQtransactionStatus(connected()) != PQTRANS_INTRANS) fail(nullptr);
  run_script("COMMIT");
  in_transaction_ = false;
}

void Postgres::roll_back() noexcept {
  in_transaction_ = false;
  if (!handle_ || PQtransactionStatus(handle_.get()) == PQTRANS_IDLE) return;
  // In the middle of a COPY this ends it with an error first.
  const Result result(PQexec(handle_.get(), "ROLLBACK"), PQclear);
  if (PQresultStatus(result.get()) != PGRES_COMMAND_OK) handle_.reset();
}

void Postgres::run_script(const std::string& statements) {
  if (!PQsendQuery(connected(), statements.c_str())) fail(nullptr);
  await_result();
}

void Postgres::wait_until_readable() {
  pollfd socket{.fd = PQsocket(handle_.get()), .events = POLLIN};
  while (::poll(&socket, 1, kMillisecondsBetweenStopChecks) <= 0) {
    if (options_.interruptible && stop_requested()) {
      cancel();
      throw Stopped();
    }
  }
}

Postgres::Result Postgres::await_result() {
  Result last(nullptr, PQclear);
  while (true) {
    while (PQisBusy(handle_.get())) {
      wait_until_readable();
      if (!PQconsumeInput(handle_.get())) fail(last.get());
    }
    Result next(PQgetResult(handle_.get()), PQclear);
    if (!next) break;
    if (PQresultStatus(next.get()) == PGRES_COPY_IN) return next;
    if (!last || PQresultStatus(last.get()) != PGRES_FATAL_ERROR) last = std::move(next);
  }
  if (PQresultStatus(last.get()) == PGRES_FATAL_ERROR) fail(last.get());
  return last;
}

void Postgres::cancel() noexcept {
  PGcancelConn* request = PQcancelCreate(handle_.get());
  PQcancelBlocking(request);
  PQcancelFinish(request);
  handle_.reset();
}

void Postgres::fail(const PGresult* result) {
  const std::string code = field(result, PG_DIAG_SQLSTATE);
  std::string reason =
      first_line(code.empty() ? PQerrorMessage(handle_.get()) : field(result, PG_DIAG_MESSAGE_PRIMARY));

  // Data exceptions, constraints, a row too big, and errors that a trigger raised.
  if (starts_with_any(code, {"21", "22", "23", "27", "44", "54000", "P0"})) {
    const std::string detail = first_line(field(result, PG_DIAG_MESSAGE_DETAIL).substr(0, 300));
    throw Rejected(storable(detail.empty() ? reason : reason + ": " + detail));
  }
  reason = fmt::format("{} {}: {}.", options_.role, redact_url(address_), reason);
  if (code == "55P03") throw Busy(reason);

  // After a failover the server is a standby for good, and only a new connection can find the primary.
  const bool is_read_only = code == "25006";
  seeks_primary_ |= is_read_only;
  const bool lost = is_read_only || code.empty() || PQstatus(handle_.get()) != CONNECTION_OK;
  if (lost) handle_.reset();
  // Connection trouble, a deadlock, too many connections, or a server that is shutting down.
  const bool passing = lost || starts_with_any(code, {"08", "25P03", "40", "53300", "57P"});
  throw Unavailable(reason, passing ? Retry::kWorthwhile : Retry::kPointless);
}

}  // namespace filedge::sql
