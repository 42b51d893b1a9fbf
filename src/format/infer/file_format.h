#pragma once

#include <optional>
#include <string>

#include "ingest/pipeline/reading.h"

namespace filedge::infer {

// By the File's extension, or else by its first bytes; for a zip, by its first member. Text that is not JSON is taken
// for CSV. Throws DataError, or what opening the File throws.
const format::Format* format_of(const std::string& path, const std::optional<std::string>& encoding);

}  // namespace filedge::infer
