// What is checked before Arrow sees a File.
#pragma once

#include "store/input.h"

namespace filedge::format {

// Throws DataError unless the File starts and ends as Parquet does, and its schema is nested within the limit.
// Arrow builds a schema by recursion, so a deep enough one would overflow the stack.
void check_footer(const store::Input& input);

}  // namespace filedge::format
