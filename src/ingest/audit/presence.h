// Telling a dead worker from a slow one, without waiting for a time-out.
//
// A worker holds a lock that the kernel, or the PostgreSQL server, frees when it dies. The answer may be wrong
// after an outage or behind a pooler; that costs time, never a row, because the ledger has the last word.
#pragma once

#include <optional>

#include "base/file.h"
#include "ingest/audit/database.h"

namespace filedge::audit {

class Presence {
 public:
  explicit Presence(Database& database) : database_(database) {}

  // "host:pid:lock".
  static std::string new_worker_id();

  // Takes the worker's lock, or takes it again after a new connection.
  void announce(sql::Connection& connection, const std::string& worker_id);
  void leave(sql::Connection& connection, const std::string& worker_id);

  // False also for a worker that held no lock, such as Python Filedge's. Never ask about your own.
  bool is_dead(sql::Connection& connection, const std::string& worker_id);

 private:
  std::string lock_file_path() const { return canonical_path(*database_.sqlite_file()) + "-workers"; }

  Database& database_;
  std::optional<File> lock_file_;
};

}  // namespace filedge::audit
