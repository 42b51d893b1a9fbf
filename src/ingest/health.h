// Whether a run could start. Writes nothing.
#pragma once

#include "ingest/pipeline/pipeline.h"

namespace filedge::ingest {

struct Check {
  std::string name;
  std::optional<std::string> error;
  bool was_reached = true;
  double seconds = 0;
};

// One for the Audit DB, one for the Destination, and one for each kind of secret that the pipeline needs.
std::vector<Check> check_health(const pipeline::Pipeline& pipeline, const std::string& audit_url);

}  // namespace filedge::ingest
