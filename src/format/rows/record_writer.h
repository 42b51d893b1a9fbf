// A row of any format as a JSON object from which a redrop File gives the same values.
#pragma once

#include <deque>
#include <span>
#include <string>

#include "format/rows/read_plan.h"
#include "format/table.h"

namespace filedge::rows {

// As a JSON string. Bytes that are not UTF-8 become lone \uDC80 to \uDCFF escapes, which no column accepts.
void append_json_bytes(std::string_view bytes, std::string& out);

// For one thread.
class RecordWriter {
 public:
  // `plan` must outlive it.
  explicit RecordWriter(const ReadPlan& plan);

  // `block` is what `part` has just read. `refused` is the declared column at fault, if one is.
  BadRecord describe(const format::Part& part, const format::CellBlock& block, const format::RowFault& fault,
                     std::optional<size_t> refused);

  // `"source":value` for each of these sources that the row has, secret or not, joined by commas.
  std::string members(std::span<const format::Cell> cells, const std::vector<std::string>& sources);

 private:
  std::optional<std::string> settled(const format::Cell& cell, size_t column);
  void append_value(const format::Cell& cell, size_t column, std::string& out);
  std::string whole_record(const format::Part& part, const format::CellBlock& block, size_t row,
                           std::span<const format::Cell> cells);

  const ReadPlan& plan_;
  std::deque<ValueReader> readers_;
  std::vector<std::string> sources_;       // each once
  std::vector<size_t> readers_of_source_;  // by column: how many columns have its source
};

// The cells of one row.
std::vector<format::Cell> cells_of(const format::CellBlock& block, size_t row);

}  // namespace filedge::rows
