#pragma once

#include <span>

#include "pipeline/column.h"
#include "read/cell.h"

namespace filedge::rows {

// Makes NULL of each cell that spells one of the column's null_values.
void apply_null_markers(std::span<read::Cell> cells, const pipeline::Column& column);

}  // namespace filedge::rows
