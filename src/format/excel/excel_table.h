#pragma once

#include "format/table.h"

namespace filedge::format {

// The lines of its rows and faults are the sheet's row numbers.
std::unique_ptr<Table> open_excel(const TableRequest& request);

}  // namespace filedge::format
