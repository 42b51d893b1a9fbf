#pragma once

#include <span>

#include "format/cell.h"
#include "ingest/pipeline/column.h"

namespace filedge::rows {

// Makes NULL of each cell that spells one of the column's null_values.
void apply_null_markers(std::span<format::Cell> cells, const pipeline::Column& column);

}  // namespace filedge::rows
