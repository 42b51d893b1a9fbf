// What a pipeline owes to the streamt source that it names.
#pragma once

#include <optional>
#include <string>

#include "base/config/node.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::pipeline {

// Puts the pipeline under the contract that the `contract:` block names. Throws ConfigError if it breaks that.
void hold_to_contract(const config::Node& block, Pipeline& pipeline);

// Leaves `contract` unset and unchecked: for describing a pipeline, never for loading with it.
Pipeline parse_without_contract(const config::Node& root);

}  // namespace filedge::pipeline
