// A manifest's offsets, for people to read.
#pragma once

#include "format/manifest/offsets.h"

namespace filedge::manifest {

// As offset_ranges, but in order of topic, partition and offset, with those that follow on from each other as one.
// Gaps and overlaps still show. The counts are left out.
std::vector<OffsetRange> merged_offset_ranges(std::string_view payload);

}  // namespace filedge::manifest
