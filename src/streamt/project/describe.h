// The parts of a project as JSON, for the manifest and the lineage.
#pragma once

#include "base/json.h"
#include "streamt/project/stream.h"

namespace filedge::project {

Json describe(const Stream& stream, const Column& column);

// Null for an empty one.
}  // namespace filedge::project
