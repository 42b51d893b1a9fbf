// Takes the rows in kStageTable into the table, in the way of a write mode. All of it belongs inside a transaction.
#pragma once

#include <memory>

#include "dest/sql/row_writer.h"

namespace filedge::dest {

class Merger {
 public:
  virtual ~Merger() = default;
  // Writes these rows of the File. Each row's turn comes once.
  virtual void apply(RowRange range) = 0;
};

// Each finds out which rows win, and may already take out rows that go. Both throw DataError. The Change's entries have
// their counts, and the arguments must outlive the Merger.
// `head_position` is that of the latest loaded File.
std::unique_ptr<Merger> start_cdc(const SqlTable& table, RowWriter& writer, const Change& change,
                                  int64_t head_position);
std::unique_ptr<Merger> start_overwrite(const SqlTable& table, RowWriter& writer, Change& change);

// Leaves each key's last row in kStageTable, by sequence, File and row. Throws DataError for a tie that may not be.
void keep_latest_per_key(const SqlTable& table, RowWriter& writer);

}  // namespace filedge::dest
