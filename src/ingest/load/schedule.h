// Shares the waiting Files out among a run's workers.
#pragma once

#include "ingest/load/attempt.h"

namespace filedge::ingest {

// Attempts the jobs in order, with up to `workers` side by side. The first worker uses `connector`.
// After an error no more are started, and it is thrown once the others have finished.
void load_jobs(LoadContext& context, dest::Connector& connector, std::vector<Job>& jobs, int64_t workers);

// How many workers the Destination and the write mode have use for.
int64_t choose_worker_count(const pipeline::Pipeline& pipeline, std::optional<int64_t> wanted);

}  // namespace filedge::ingest
