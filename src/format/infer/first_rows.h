// The first rows of a CSV File or a sheet, before it is known which of them is the header.
#pragma once

#include <string>
#include <vector>

#include "ingest/pipeline/reading.h"
#include "store/input.h"

namespace filedge::infer {

enum class Look {
  kEmpty,
  kMissing,  // NA, unknown, ?
  kWord,
  kNumber,
  kOtherValue,  // a date, a time, true, 10-19
};

struct Field {
  std::string text;
  Look look = Look::kEmpty;
};

struct HeadRow {
  int64_t line = 0;
  int64_t blank_lines_above = 0;
  std::vector<Field> fields;  // in a sheet, from column A to the row's last cell
  bool starts_with_quote = false;
  bool is_all_quoted = false;
  bool has_stray_quote = false;  // so its fields are not to be trusted

  Look look(size_t field) const { return field < fields.size() ? fields[field].look : Look::kEmpty; }
  // The count of fields that are not empty, and of those up to the last such.
  size_t filled() const;
  size_t filled_width() const;
};

struct FirstRows {
  std::vector<HeadRow> rows;       // none is blank, or among skip_rows
  std::string delimiter;           // empty for a sheet
  bool is_delimiter_usual = true;  // `run` finds it unasked
};

// Throws DataError.
FirstRows read_first_rows(const pipeline::Reading& reading, const store::Input& input);

}  // namespace filedge::infer
