// Which columns a File has, against those of earlier Files. The facts, each with an empty value:
//   column:DEST       a File has had this declared column
//   sparse:DEST       and a row has lacked it
//   undeclared:HASH   a File has had an undeclared one. Its name is not kept, since a JSON key can be data
#pragma once

#include <string>
#include <vector>

#include "format/rows/memory.h"
#include "ingest/pipeline/reading.h"

namespace filedge::rows {

// Whether some rows have a declared column, and whether some lack it. NULL counts as having it.
struct Presence {
  bool is_present = false;
  bool is_absent = false;
};

struct ColumnChanges {
  Memory facts;                        // those that are new
  std::vector<std::string> new_names;  // of undeclared columns; none for a first File
};

// `presence` is by column. Throws DataError if the File's rows have no declared column.
void check_some_column_occurs(const pipeline::Reading& reading, const std::vector<Presence>& presence);

// Throws DataError if an optional column seems to have been renamed. Unless `may_quote_names`, no name of the
// File's is in the error or the result; beside a protected column, only one that resembles the renamed column's.
ColumnChanges compare_columns(const pipeline::Reading& reading, const std::vector<Presence>& presence,
                              const std::vector<std::string>& undeclared, bool may_quote_names, const Memory& memory);

}  // namespace filedge::rows
