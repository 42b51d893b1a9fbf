#pragma once

#include "format/rows/batch.h"

namespace filedge::rows {

constexpr size_t kMaxDecimalChars = 42;

// Writes exactly `scale` digits after the point, as in "-0.50", and returns the end of the text.
char* write_decimal(char* out, Int128 digits, int scale);

}  // namespace filedge::rows
