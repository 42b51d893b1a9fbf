// Which of the Files that wait a run is to attempt.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "ingest/discover/known_paths.h"
#include "ingest/load/attempt.h"

namespace filedge::ingest {

// The leftovers are what other workers held during the waves, and have since dropped.
enum class Round { kWave, kLeftovers };

// What a run knows of its Files by now.
struct Findings {
  PresentFiles present;
  std::unordered_set<std::string> registered;  // the hashes that it was the first to record
  std::unordered_set<int64_t> attempted;       // by record id: a File gets one attempt per run
};

// Those of the waiting records that are here and due, in order. Counts those that have failed for good.
std::vector<Job> choose_jobs(const RunContext& run, std::vector<audit::Record> waiting, const KnownPaths& known_paths,
                             Round round, Findings& found);

}  // namespace filedge::ingest
