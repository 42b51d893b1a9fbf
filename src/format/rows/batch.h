// Typed rows, by column, in Arrow's memory layout, so that they cross its C interface without a copy.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "format/operation.h"
#include "ingest/pipeline/column.h"

namespace filedge::rows {

// A decimal's digits without the point: 12.50 in decimal(9,2) is 1250.
using Int128 = __int128;

// A view of one column. Dates and timestamps lie in years 1 to 9999; text is UTF-8 without NUL.
struct ColumnView {
  pipeline::ColumnType type;
  // One bit per row, lowest first; set means not NULL. May be absent when no row is NULL.
  const uint8_t* validity = nullptr;
  // integer, timestamp: int64_t. float: double. decimal: Int128. date: int32_t. boolean: bits.
  // string, json: int32_t offsets into `text`, one more than there are rows.
  const void* values = nullptr;
  const char* text = nullptr;
  size_t offset = 0;  // rows to pass over at the start of the buffers

  bool is_null(size_t row) const { return validity != nullptr && !bit(validity, row); }
  int64_t integer(size_t row) const { return at<int64_t>(row); }
  double real(size_t row) const { return at<double>(row); }
  Int128 decimal(size_t row) const { return at<Int128>(row); }
  bool boolean(size_t row) const { return bit(static_cast<const uint8_t*>(values), row); }
  int32_t days(size_t row) const { return at<int32_t>(row); }
  int64_t micros(size_t row) const { return at<int64_t>(row); }
  std::string_view string(size_t row) const { return {text + at<int32_t>(row), text + at<int32_t>(row + 1)}; }

 private:
  bool bit(const uint8_t* bits, size_t row) const {
    return (bits[(offset + row) / 8] >> ((offset + row) % 8) & 1) != 0;
  }

  template <typename T>
  T at(size_t row) const {
    T value;
    std::memcpy(&value, static_cast<const char*>(values) + (offset + row) * sizeof(T), sizeof(T));
    return value;
  }
};

using format::Operation;

// Consecutive rows of one File. Cheap to copy: copies share the memory, which never changes.
struct Batch {
  size_t size = 0;
  int64_t first_row = 1;            // the File's first data row is 1
  std::vector<ColumnView> columns;  // as declared
  int64_t likely_rows_in_file = 0;  // judged by the rows so far; 0 if there is no telling
  // One per row, if any may be other than kInsert. From kDelete on, all but the keys and the sequence is NULL.
  const Operation* operations = nullptr;

  std::shared_ptr<const void> memory;  // keeps all of the above alive, also past the reader's life
  size_t memory_bytes = 0;

  // Removes the first `count` rows, and returns them.
  Batch take_front(size_t count) {
    Batch front = *this;
    front.size = count;
    size -= count;
    first_row += static_cast<int64_t>(count);
    for (ColumnView& column : columns) column.offset += count;
    if (operations) operations += count;
    return front;
  }
};

class BatchStream {
 public:
  virtual ~BatchStream() = default;
  // The next batch, never an empty one, or nothing at the end.
  virtual std::optional<Batch> next() = 0;
};

}  // namespace filedge::rows
