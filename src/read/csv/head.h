// What the first lines of a CSV File say about the rest.
#pragma once

#include "read/csv/tokenizer.h"
#include "read/layout.h"
#include "read/repeated_header.h"
#include "read/text/text_source.h"

namespace filedge::read {

struct CsvHead {
  Dialect dialect;
  ColumnMap columns;
  RepeatedHeader repeats;
  std::vector<std::string> field_names;  // of all fields, declared or not, without unwanted unnamed ones at the end
  size_t width = 0;                      // with those
  int64_t lines = 0;                     // above the first row of data
};

// Leaves `source` at the first row of data. Throws DataError.
CsvHead read_head(TextSource& source, const TableRequest& request);

}  // namespace filedge::read
