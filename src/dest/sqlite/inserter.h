// Gets an Insertion's rows into a SQLite table by the fastest way that the table allows.
#pragma once

#include <optional>
#include <string>

#include "dest/sql/engine.h"
#include "dest/sqlite/page_database.h"
#include "dest/sqlite/piece_table.h"

namespace filedge::dest {

// Serves one destination table, and must outlive its connection.
class SqliteInserter {
 public:
  explicit SqliteInserter(std::string table) : table_(std::move(table)) {}

  void extend(sqlite3* handle) { register_piece_module(handle, feed_); }

  // As Engine::insert.
  int64_t insert(sql::Connection& database, const Insertion& insertion, const std::string& conflict_clause);

 private:
  bool has_only_these_columns(sql::Connection& database, const Insertion& insertion) const;
  bool takes_whole_records(sql::Connection& database, const Insertion& insertion, const std::string& insert_into);
  int64_t insert_records(sql::Connection& database, const Insertion& insertion, const std::string& insert_into);
  int64_t insert_values(sql::Connection& database, const Insertion& insertion, const std::string& insert_into);

  std::string table_;
  Feed feed_;
  std::optional<PageDatabase> pages_;
};

}  // namespace filedge::dest
