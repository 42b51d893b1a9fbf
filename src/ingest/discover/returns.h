// Where Files go by age, known bytes that come again after another File are no mere duplicate: the table should change.
#pragma once

#include "dest/connector.h"
#include "ingest/discover/present.h"

namespace filedge::ingest {

// Says of each sighting, taken in order, whether its path has gone back to these bytes, or they are a new delivery
// of them. `head` is the latest File in the table, and `current` has those that nothing has displaced. It is
// unset where a File is the whole table.
void mark_returns(std::span<audit::Sighting> sightings, const PresentFiles& present,
                  const std::vector<audit::Record>& records, const dest::Ledger& ledger, const dest::KnownFile& head,
                  const std::optional<std::set<std::string>>& current);

}  // namespace filedge::ingest
