// Saying what a File is, when it is not an .xlsx workbook, or a sound one. All throw DataError.
#pragma once

#include "format/container/archive.h"

namespace filedge::format {

// Returns `input`.
const store::Input* require_zip(const store::Input& input);
[[noreturn]] void refuse_other_zip(const Archive& archive);
[[noreturn]] inline void refuse_damaged_workbook(std::string_view detail) { refuse_damaged("workbook", detail); }

}  // namespace filedge::format
