// Where the table of a CSV File or a sheet lies, and how its fields are told apart.
#pragma once

#include "format/infer/infer.h"

namespace filedge::infer {

// Completes the layout in `result.reading`, and declares each field as an optional string: by its name, or by its
// position if it has no name of its own. Throws DataError.
void declare_table(Inference& result, const store::Input& input, const Hints& hints);

// Unsets skip_rows if `run` finds the header by its names, since a later File may have more notes above it, or fewer.
void leave_header_to_be_found(pipeline::Reading& reading, const store::Input& input);

// The `source` of a column that has no name.
std::string unnamed_source(size_t position);

}  // namespace filedge::infer
