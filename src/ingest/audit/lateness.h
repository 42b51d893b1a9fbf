// Whether a feed is late. Each run records the pipeline's `expect`, so that no reader needs its config.
#pragma once

#include "ingest/audit/database.h"
#include "ingest/pipeline/feed.h"

namespace filedge::audit {

std::string to_text(const pipeline::Expectation& expect);

struct Lateness {
  int64_t deadline = 0;
  std::string description;  // whole sentences
};

std::optional<Lateness> lateness_of(Database& database, const std::string& pipeline);

}  // namespace filedge::audit
