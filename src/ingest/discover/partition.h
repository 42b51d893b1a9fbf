// Equal bytes under folders such as day=2026-01-05 and day=2026-01-06 are two Files, if a column takes its value from
// those. The first keeps the hash of its bytes, and each other is known by a hash that takes in its folders.
#pragma once

#include <string>
#include <vector>

#include "ingest/pipeline/reading.h"
#include "store/input.h"

namespace filedge::ingest {

// The path's folders NAME=value that name a declared column.
std::vector<std::string> folders_naming_columns(const pipeline::Reading& reading, const std::string& path);

// Those of them whose column the File lacks, by its first rows. Throws DataError, or what the Input throws.
std::vector<std::string> folders_giving_values(const pipeline::Reading& reading, const std::string& path,
                                               const store::Input& input);

// It takes in every folder NAME=value, so that it does not change with the pipeline.
std::string hash_in_folders(const std::string& sha256, const std::string& path);

}  // namespace filedge::ingest
