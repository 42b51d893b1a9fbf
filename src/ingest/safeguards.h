// What protected columns and quarantine need, checked before a run touches anything.
#pragma once

#include "ingest/pipeline/pipeline.h"

namespace filedge::ingest {

// Throws ConfigError, as for a missing key.
void check_safeguards(const pipeline::Pipeline& pipeline);

}  // namespace filedge::ingest
