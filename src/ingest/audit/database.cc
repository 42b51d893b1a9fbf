#include "ingest/audit/database.h"

#include <fmt/format.h>

#include "base/crash_point.h"
#include "base/file.h"
#include "base/retry.h"
#include "base/secret.h"
#include "base/sql/postgres.h"
#include "base/sql/sqlite.h"
#include "base/text.h"
#include "base/time.h"
#include "ingest/audit/schema.h"

namespace filedge::audit {
namespace {

// The server ends a transaction of a stalled worker well before the others stop waiting for its locks.
constexpr const char* kLongestStall = "20s";

constexpr int64_t kYear9999 = 2'932'532 * kMicrosPerDay;

sql::Value null_if_empty(const std::string& text) { return text.empty() ? sql::Value() : storable(text); }

}  // namespace

void Writer::add_event(const Event& event) const {
  sql.execute(
      "INSERT INTO etl_file_events (occurred_at, pipeline, content_hash, kind, path, detail, manifest_payload, run_id, "
      "actor) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
      {now, event.pipeline, null_if_empty(event.hash), event.kind, null_if_empty(event.path),
       null_if_empty(event.detail), event.manifest, null_if_empty(event.run_id), current_actor()});
}

bool Writer::set_manifest(int64_t id, const manifest::Manifest& manifest) const {
  // PostgreSQL reads fewer spellings than we do, and one manifest must not stop a run.
  const auto time = [&](const std::optional<std::string>& text) -> sql::Value {
    if (!text || !is_postgres) return text;
    const int64_t micros = *parse_timestamp(*text);
    return micros >= 0 && micros < kYear9999 ? format_timestamp(micros) : sql::Value();
  };
  return sql.execute(
             "UPDATE etl_file_audit SET manifest_payload = $2, source_type = $3, source_name = $4, producer = $5, "
             "external_run_id = $6, manifest_version = $7, manifest_started_at = $8, manifest_finished_at = $9, "
             "manifest_record_count = $10, source_range = $11 WHERE id = $1 AND coalesce(manifest_payload, '') <> $2",
             {id, manifest.payload, manifest.source_type, manifest.source_name, manifest.producer,
              manifest.external_run_id, manifest.version, time(manifest.started_at), time(manifest.finished_at),
              manifest.record_count, manifest.source_range}) > 0;
}

Database::Database(const std::string& url, sql::Access access, double patience_seconds)
    : access_(access),
      patience_seconds_(patience_seconds),
      shown_url_(redact_url(url)),
      sqlite_file_(sql::sqlite_path(url)) {
  const sql::Options options{.role = "Audit DB", .access = access};
  if (sqlite_file_) {
    connection_ = std::make_unique<sql::Sqlite>(*sqlite_file_, options);
  } else if (!url.starts_with("postgres") && url.find('=') == std::string::npos) {
    throw ConfigError("the Audit DB URL must be sqlite:///PATH or postgresql://user:password@host/database.");
  } else if (const auto fault = sql::postgres_address_fault(url)) {
    throw ConfigError("the Audit DB URL cannot be used: " + *fault + ".");
  } else {
    connection_ = std::make_unique<sql::Postgres>(url, options);
  }
}

void Database::open_as(sql::Access access) {
  if (sqlite_file_ && !path_exists(*sqlite_file_)) {
    if (access != sql::Access::kCreate) return;
    if (shown_url_ == kDefaultUrl) create_folders(parent_folder(*sqlite_file_));
  }
  read([&](sql::Connection& connection) {
    const Schema schema(connection, is_postgres());
    const std::optional<int64_t> version = schema.version();
    if (version != kSchemaVersion && (access == sql::Access::kCreate || (access == sql::Access::kWrite && version))) {
      sql::Transaction transaction(connection);
      schema.migrate();
      crash_point("audit.migrating");
      transaction.commit();
      crash_point("audit.migrated");
    } else if (version != kSchemaVersion) {
      exists_ = version.has_value();
      has_events_ = version > 0;
      if (exists_) records_table_ = schema.as_if_migrated();
      return;
    }
    exists_ = has_events_ = is_current_ = true;
  });
}

void Database::try_once(const std::function<void(sql::Connection&)>& action) {
  const std::scoped_lock lock(mutex_);
  try {
    action(*connection_);
    is_down_ = false;
  } catch (const sql::Busy& busy) {
    is_down_ = true;
    // Busy is kept for the Destination, where a run puts the File off.
    throw Unavailable(busy.what(), Unavailable::Retry::kPointless);
  } catch (const Unavailable& outage) {
    is_down_ = outage.worth_retrying();
    throw;
  }
}

void Database::read(const std::function<void(sql::Connection&)>& action) {
  with_retries(patience_seconds_, [&] { try_once(action); });
}

void Database::write(const std::function<void(const Writer&)>& action) {
  read([&](sql::Connection& connection) {
    sql::Transaction transaction(connection);
    const int64_t now = is_postgres()
                            ? connection
                                  .query_value(
                                      "SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT), "
                                      "set_config('idle_in_transaction_session_timeout', $1, true)",
                                      {kLongestStall})
                                  .integer()
                            : now_micros();
    action({connection, is_postgres(), now, format_timestamp(now)});
    transaction.commit();
  });
}

std::vector<sql::Row> Database::query_if_current(const std::string& statement, const sql::Row& parameters) {
  std::vector<sql::Row> rows;
  if (is_current_) read([&](sql::Connection& connection) { rows = connection.query(statement, parameters); });
  return rows;
}

std::vector<Record> Database::records(const std::string& condition, const sql::Row& parameters) {
  std::vector<Record> found;
  if (!exists_) return found;
  read([&](sql::Connection& connection) {
    found.clear();
    connection.run(fmt::format("SELECT {} FROM {} WHERE {} ORDER BY id", kRecordColumns, records_table_, condition),
                   parameters, [&](const sql::Row& row) { found.push_back(read_record(row)); });
  });
  return found;
}

std::string Database::time_text(const std::string& column) const {
  if (!is_postgres()) return column;
  return fmt::format(R"(to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"+00:00"'))", column);
}

}  // namespace filedge::audit
