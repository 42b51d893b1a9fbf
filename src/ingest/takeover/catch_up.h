// A ledger of format 1 has no facts. They are learned from the loaded Files, as far as those are still there.
#pragma once

#include "ingest/discover/present.h"
#include "ingest/load/memory.h"

namespace filedge::ingest {

// From the latest of `loaded`: their paths, what the packed ones hold, and the columns and conventions. A File that can
// no longer be read teaches nothing.
dest::Facts learn_from(std::vector<std::pair<const ChosenFile*, std::string>> loaded, const dest::Ledger& ledger,
                       const pipeline::Pipeline& pipeline, const std::string& directory,
                       const std::string& canonical_directory);

}  // namespace filedge::ingest
