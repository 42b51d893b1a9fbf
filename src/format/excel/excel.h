#pragma once

#include <string_view>

#include "format/format.h"

namespace filedge::format {

extern const Format kExcel;

// A workbook, but not an .xlsx.
bool names_another_workbook(std::string_view name);

}  // namespace filedge::format
