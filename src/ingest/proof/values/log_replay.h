// Replays changes that came in an envelope, in a Comparison's database.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/sql/sqlite.h"
#include "dest/protocol/log_order.h"
#include "ingest/proof/values/rereader.h"

namespace filedge::proof {

class LogReplay {
 public:
  explicit LogReplay(sql::Sqlite& database);

  // Beside the row of `expected` that has this rowid.
  void add(int64_t rowid, int64_t file, const FileRow& change, const Layout& layout);
  // Leaves in `expected` each key's last change in each partition, ranked by time, less those that a truncate took.
  // One that keeps values of earlier changes gets their marks, or with `is_partial` is taken for a delete.
  void reduce(bool is_partial, RowKeys& keys);

 private:
  std::optional<std::string> mark_before(int64_t change, const dest::LogPlace& place, const std::string& column,
                                         int depth);
  std::optional<size_t> place_of(int64_t file, const std::string& column) const;

  sql::Sqlite& database_;
  std::map<int64_t, const Layout*> layouts_;
  dest::Truncates truncates_;
};

}  // namespace filedge::proof
