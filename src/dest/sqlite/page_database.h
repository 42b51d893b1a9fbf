// A read-only SQLite database of one table, whose rows are whatever a RecordPage holds at the time.
#pragma once

#include <sqlite3.h>

#include <string>

#include "base/sql/connection.h"
#include "dest/sqlite/record_page.h"

namespace filedge::dest {

// Must outlive the connections that it is attached to. Change the page only between statements.
class PageDatabase {
 public:
  static constexpr const char* kTable = "_filedge._filedge_page";

  // `columns` is the table's definition, without the brackets.
  explicit PageDatabase(const std::string& columns);
  PageDatabase(const PageDatabase&) = delete;
  PageDatabase& operator=(const PageDatabase&) = delete;
  ~PageDatabase();

  // Does nothing if it is attached already.
  void attach_to(sql::Connection& connection) const;

  RecordPage& page() { return page_; }
  const std::string& schema_page() const { return schema_page_; }

 private:
  std::string schema_page_;
  RecordPage page_;
  std::string vfs_name_;
  sqlite3_vfs vfs_;
};

}  // namespace filedge::dest
