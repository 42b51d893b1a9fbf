// A run's fourth step: telling the Audit DB what has come and gone.
#pragma once

#include <string>
#include <unordered_set>

#include "ingest/discover/waves.h"

namespace filedge::ingest {

// Records and reports a wave. Returns the hashes of the Files that this run was the first to record.
std::unordered_set<std::string> register_wave(const RunContext& run, const Wave& wave);

// These are for after the last wave, in this order.

// A File that is to be loaded again may have been packed since.
void add_stand_ins(const RunContext& run, const Listing& listing, PresentFiles& present);
void note_gone(const RunContext& run, const Listing& listing, const Triage& triage, const PresentFiles& present);

}  // namespace filedge::ingest
