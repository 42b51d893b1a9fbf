#pragma once

#include <string_view>

#include "format/format.h"

namespace filedge::format {

extern const Format kExcel;

// The lines of its rows and faults are the sheet's row numbers.
std::unique_ptr<Table> open_excel(const TableRequest& request);

// A workbook, but not an .xlsx.
bool names_another_workbook(std::string_view name);

}  // namespace filedge::format
