// The count and the sums that a trailer states, against the rows above it.
#pragma once

#include <map>
#include <mutex>
#include <span>

#include "format/rows/column_builder.h"
#include "format/table.h"

namespace filedge::rows {

// Of a column of integers or decimals. Sums wrap around, far beyond any that a trailer can state.
void add_up(const Converted& values, Int128& sum);

// For one reading of a File. `reading` has a trailer, and must outlive it.
class ControlTotals {
 public:
  explicit ControlTotals(const pipeline::Reading& reading) : reading_(reading) {}

  // From any thread.
  void add_trailer(format::TrailerRecord trailer);

  struct Rows {
    int64_t count = 0;         // bad ones included
    std::vector<Int128> sums;  // likewise, in the order of Trailer::sums; or none
    bool has_bad_rows = false;
    int64_t last_line = 0;
  };
  // In the File's order. `member` may be null.
  void add_rows(const format::Member* member, const Rows& rows);

  // At the File's end. Returns what agreed, such as "count 3, amount 12.50". Throws DataError. `lines_before` are those
  // above the first row.
  std::string check(int64_t lines_before) const;

 private:
  void check_one(const format::TrailerRecord& trailer, const Rows& rows) const;

  const pipeline::Reading& reading_;
  std::mutex mutex_;
  std::vector<format::TrailerRecord> trailers_;
  std::map<const format::Member*, Rows> rows_;
};

}  // namespace filedge::rows
