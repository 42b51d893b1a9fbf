// A run's second step: which files are new or have changed, by their stamps alone.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ingest/discover/listing.h"
#include "ingest/discover/present.h"

namespace filedge::ingest {

// Points into its Listing.
struct Triage {
  std::vector<const ChosenFile*> to_hash;                            // in the order of loading
  std::unordered_map<const ChosenFile*, audit::KnownPath> doubtful;  // those of them that only need a second look
  PresentFiles unchanged;                                            // and still of use
  std::unordered_set<std::string> unfinished_hashes;  // what the files that are being written held before
};

Triage triage(const RunContext& run, Listing& listing, const Records& records);

// Those that `triage` will want hashed whatever the records say, in the same order.
std::vector<const ChosenFile*> changed_files(const RunContext& run, Listing& listing);

}  // namespace filedge::ingest
