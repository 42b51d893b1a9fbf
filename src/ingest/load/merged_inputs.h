#pragma once

#include "format/manifest/manifest.h"
#include "format/rows/file_reader.h"

namespace filedge::ingest {

// Reads each File that `compact` merged into this one by itself, by what those before it have taught. In a batch, one
// that has no declared column, or has renamed one, would pass for rows with gaps. Throws DataError.
void check_each_input(const store::Input& batch, const manifest::Manifest& manifest, const pipeline::Reading& reading,
                      const rows::ReadOptions& options);

}  // namespace filedge::ingest
