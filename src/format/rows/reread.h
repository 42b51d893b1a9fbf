// Reads again, in the clear, the fields that a quarantine sidecar omits.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/rows/file_reader.h"
#include "ingest/pipeline/pipeline.h"
#include "store/input.h"

namespace filedge::rows {

struct WantedRow {
  int64_t line = 0;  // where it was when it was set aside; 0 in a format without lines
  std::vector<std::string> sources;
  std::string members;  // the result: `"source":value`, joined by commas
};

// `options` are those that the File was read with, and `rows` are by number. Throws DataError, also if one is no longer
// at its line.
void reread(const pipeline::Reading& reading, ReadOptions options, const store::Input& input,
            std::map<int64_t, WantedRow>& rows);

}  // namespace filedge::rows
