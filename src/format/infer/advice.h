// Remedies for someone who has no pipeline.yaml yet.
#pragma once

#include "ingest/pipeline/reading.h"
#include "store/input.h"

namespace filedge::infer {

// The fault, with flags of init and inspect in place of the settings that its remedy names.
DataFault advise_flags(DataFault fault, const pipeline::Reading& reading, const store::Input& input);

}  // namespace filedge::infer
