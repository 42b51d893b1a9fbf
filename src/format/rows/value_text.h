#pragma once

#include <string>

#include "format/rows/batch.h"

namespace filedge::rows {

// A value that is not NULL, in its canonical spelling.
std::string text_of(const ColumnView& column, size_t row);

}  // namespace filedge::rows
