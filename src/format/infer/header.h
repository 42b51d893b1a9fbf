// Which of the first rows is the header, if any is.
#pragma once

#include <optional>

#include "format/infer/first_rows.h"

namespace filedge::infer {

struct TableTop {
  size_t row = 0;  // the header, or else the first row of data; those above it are notes
  bool is_header = true;
  bool is_presumed = false;  // nothing tells the header from the rows below it
};

// `head` has a row. With `may_have_notes` false, the table starts in its first. Throws DataError rather than guess.
TableTop find_table_top(const FirstRows& head, std::optional<bool> has_header, bool may_have_notes);

}  // namespace filedge::infer
