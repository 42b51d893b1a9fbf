// The connection to the Audit DB, on SQLite or PostgreSQL.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "base/sql/connection.h"
#include "ingest/audit/record.h"

namespace filedge::audit {

constexpr const char* kDefaultUrl = "sqlite:///.filedge/audit.db";

// One transaction's view of the Audit DB.
struct Writer {
  sql::Connection& sql;
  bool is_postgres;
  int64_t now_micros;  // by the server's clock
  std::string now;

  // Fills in the time and the actor.
  void add_event(const Event& event) const;
  // Sets the record's manifest columns, and returns whether that changed them.
  bool set_manifest(int64_t id, const manifest::Manifest& manifest) const;
};

// Safe from several threads. Rides out an outage by running the action again, so actions must be safe to
// repeat, even after a commit whose answer was lost.
class Database {
 public:
  // Throws ConfigError for a bad URL, but does not connect yet.
  Database(const std::string& url, sql::Access access, double patience_seconds = 0);

  // Connects, and creates or migrates the tables if the access allows it. Throws ConfigError for a later format.
  void open() { open_as(access_); }
  // For a record that is not worth creating or migrating the tables for. Returns is_current.
  bool open_as_it_is() { return open_as(sql::Access::kRead), is_current_; }
  // After open: false if nothing was ever recorded and the access did not create the tables.
  bool exists() const { return exists_; }
  // Whether it has today's tables.
  bool is_current() const { return is_current_; }

  void read(const std::function<void(sql::Connection&)>& action);
  // As `read`, but does not ride out an outage.
  void try_once(const std::function<void(sql::Connection&)>& action);
  void write(const std::function<void(const Writer&)>& action);
  // Whether it was out of reach at the last try.
  bool is_down() const { return is_down_; }

  // No rows unless is_current.
  std::vector<sql::Row> query_if_current(const std::string& statement, const sql::Row& parameters = {});

  // The records that meet a condition, in order of id.
  std::vector<Record> records(const std::string& condition, const sql::Row& parameters);

  bool is_postgres() const { return !sqlite_file_; }
  const std::optional<std::string>& sqlite_file() const { return sqlite_file_; }
  // Without its password.
  const std::string& shown_url() const { return shown_url_; }

  // To select records from. It has today's columns even when a reader could not migrate.
  const std::string& records_table() const { return records_table_; }
  bool has_events() const { return has_events_; }
  // An expression for a time column as ISO 8601 text.
  std::string time_text(const std::string& column) const;
  // Ends a SELECT that passes over the rows that another worker is changing.
  const char* skip_locked() const { return is_postgres() ? " FOR UPDATE SKIP LOCKED" : ""; }

 private:
  void open_as(sql::Access access);

  sql::Access access_;
  double patience_seconds_;
  std::string shown_url_;
  std::optional<std::string> sqlite_file_;
  std::string records_table_ = "etl_file_audit";
  bool exists_ = false;
  bool has_events_ = false;
  bool is_current_ = false;
  std::atomic<bool> is_down_ = false;
  std::mutex mutex_;
  std::unique_ptr<sql::Connection> connection_;
};

}  // namespace filedge::audit
