// Under upsert: the places that a File's quarantined rows leave among its others.
#pragma once

#include "ingest/load/sparse_rows.h"

namespace filedge::ingest {

class Gaps {
 public:
  // `reading` must outlive it. With `keeps_keys`, as for a snapshot, a bad row's key must not count as missing.
  Gaps(const pipeline::Reading& reading, bool keeps_keys) : reading_(reading), keeps_keys_(keeps_keys) {}

  // In the File's order, before the batch that has the rows after it. Throws DataError if its key is needed, and bad.
  void add(const DataFault& fault, const rows::BadRecord& record);

  // Before each pass over the batches.
  void start_again();
  // Gives the batch's first row its true number, and returns how many rows come before the next gap.
  size_t rows_before_next(rows::Batch& batch);
  // After the File's rows: one row of Operation::kKeep for each key that is kept, and then nothing.
  std::optional<rows::Batch> next_kept();
  int64_t kept_count() const { return keeps_keys_ ? std::ssize(numbers_) : 0; }

 private:
  const pipeline::Reading& reading_;
  bool keeps_keys_;
  std::vector<int64_t> numbers_;
  std::string keys_;  // as lines for SparseRows
  size_t next_gap_ = 0;
  size_t next_kept_ = 0;
  std::optional<SparseRows> kept_;
  std::optional<rows::Batch> unsent_;
};

}  // namespace filedge::ingest
