// The way on for a batch that a run refuses, because it holds Files that were loaded by themselves.
#pragma once

#include "source/compact/loaded.h"
#include "source/compact/output.h"

namespace filedge::compact {

// Lands the other lines of the batch `request.repack` as a new batch, then deletes it. Safe to repeat. Throws
// ConfigError if it is no such batch.
void repack(const Request& request, const Loaded& loaded, Output& output, CompactReport& report);

}  // namespace filedge::compact
