// What decides between CDC changes, as bytes. dest/protocol/merge.h has the rule.
#pragma once

#include "ingest/proof/values/rereader.h"

namespace filedge::proof {

// Equal for changes to one key.
std::string key_of_change(const FileRow& change);

// Sorts, byte by byte, as the changes to one key do: by sequence, then by the File's position, then by row.
std::string rank_of_change(const FileRow& change, int64_t file_position);

}  // namespace filedge::proof
