// A column's conventions from File to File. The facts, by the column's dest:
//   decimal_separator:DEST   . or ,
//   date_order:DEST          day_first or month_first
//   currency:DEST            the sign
#pragma once

#include <optional>

#include "base/error.h"
#include "format/rows/memory.h"
#include "format/rows/values/value_reader.h"

namespace filedge::rows {

// Without what the column's options decide.
Conventions recall_conventions(const pipeline::Column& column, const Memory& memory);
void note_conventions(const pipeline::Column& column, const Conventions& conventions, Memory& facts);
// What the column's options say, unless `memory` has a convention already. It counts once they are gone.
void note_declared_convention(const pipeline::Column& column, const Memory& memory, Memory& facts);

// Why a File with this column, which has been surveyed, must be refused whole. The fault lacks its column.
std::optional<DataFault> find_contradiction(const ColumnRules& rules, bool is_merged);

}  // namespace filedge::rows
