// Finds where CSV text can be cut between records, far faster than tokenizing it.
#pragma once

#include "format/csv/tokenizer.h"
#include "format/text/lines.h"

namespace filedge::format {

// The last `count` whole records, and before them `more`, or as many of those as reach past kLastRowsBytes. None if
// the File ends inside a quote that spans lines: that may have swallowed any number of rows, so it is no footer.
Tail last_records(std::string_view text, bool at_end, const Dialect& dialect, size_t count, size_t more);

}  // namespace filedge::format
