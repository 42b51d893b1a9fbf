// Under truncate, known bytes that come again after another snapshot are no mere duplicate: the table should change.
#pragma once

#include "dest/connector.h"
#include "ingest/discover/present.h"

namespace filedge::ingest {

// Says of each sighting, taken in order, whether its path has gone back to these bytes, or they are a new delivery
// of them. `head` is the File in the table.
void mark_returns(std::span<audit::Sighting> sightings, const PresentFiles& present,
                  const std::vector<audit::Record>& records, const dest::Ledger& ledger, const dest::KnownFile& head);

}  // namespace filedge::ingest
