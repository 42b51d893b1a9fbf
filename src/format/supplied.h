// Columns that a File's records do not hold: from its path, a line's number, a member's or sheet's name, or a constant.
#pragma once

#include "format/table.h"

namespace filedge::format {

using OpenTable = std::unique_ptr<Table> (*)(const TableRequest&);

// `open` is asked for the other columns. Throws DataError if a required column finds no value in the path.
std::unique_ptr<Table> open_with_supplied(const TableRequest& request, OpenTable open);

// What the columns with a pattern take from this path, or member's name, in their order. None at all if no pattern
// matches. Equal bytes for which these differ are different data.
std::vector<std::string> values_by_pattern(const pipeline::Reading& reading, pipeline::Supplied::From from,
                                           std::string_view name);

}  // namespace filedge::format
