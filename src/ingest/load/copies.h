// A copy of a loaded File, or the File under a new name, gets no entry in the ledger. Yet what comes later is judged by
// it: it may grow, or show that a snapshot was still current. So the ledger gets a fact, which outlives the Audit DB.
#pragma once

#include <span>
#include <string>

#include "dest/connector.h"
#include "ingest/audit/intake.h"

namespace filedge::ingest {

// Call it once these have had their turn to load. `directory` is canonical.
void note_copies(std::span<const audit::Sighting> sightings, const pipeline::Pipeline& pipeline,
                 const std::string& directory, dest::Connector& connector);

}  // namespace filedge::ingest
