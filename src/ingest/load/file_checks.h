// What a pipeline asks of a File as a whole.
#pragma once

#include <optional>

#include "format/rows/file_reader.h"
#include "ingest/audit/intake.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::ingest {

// Throws DataError for a File that may not be empty and is.
void check_row_count(const pipeline::Pipeline& pipeline, int64_t rows);

// A redrop has only a few of its File's rows, so their number says nothing.
pipeline::Checks checks_for(const pipeline::Pipeline& pipeline, const std::string& path);

// The first that the File fails, without a remedy. `reader` has come to its end, and was given `checks.unique`.
std::optional<DataFault> failed_check(const pipeline::Checks& checks, const rows::FileReader& reader,
                                      const std::optional<audit::LoadedFile>& last);

}  // namespace filedge::ingest
