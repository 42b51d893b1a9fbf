// Stand-ins for rows, by which the table is compared with its Files. Unlike the stored digests they are keyed, anew in
// each process, so nobody can prepare other rows that have the same.
#pragma once

#include "format/rows/digest/clear_bytes.h"
#include "ingest/proof/values/layouts.h"

namespace filedge::proof {

// The bytes that each cell has in RowKeys::marks.
constexpr size_t kMarkBytes = 4;

// For one thread.
class RowKeys {
 public:
  // `reading` is the pipeline's, and must outlive it.
  explicit RowKeys(const pipeline::Reading& reading);

  // Of the layout's columns, whose values are at these places.
  uint64_t key(const Layout& layout, std::span<const size_t> places, std::span<const rows::Stored> values);
  uint64_t key(std::string_view bytes);
  // For the last row: a few bytes for each cell, which are equal if the values are.
  const std::string& marks() const { return marks_; }

 private:
  // A row of a Debezium mirror may be put together from several changes, so there its key follows from its marks alone.
  bool is_by_marks_;
  rows::Hmac hmac_;
  rows::ClearBytes clear_;
  std::string row_;
  std::string marks_;
};

}  // namespace filedge::proof
