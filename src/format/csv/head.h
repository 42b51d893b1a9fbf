// What the first lines of a CSV File say about the rest.
#pragma once

#include "format/csv/tokenizer.h"
#include "format/layout.h"
#include "format/repeated_header.h"
#include "format/text/text_source.h"

namespace filedge::format {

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

}  // namespace filedge::format
