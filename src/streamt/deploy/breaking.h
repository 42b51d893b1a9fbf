// Changes that would break what reads a stream: a column that it reads is dropped, or gets another type.
#pragma once

#include <vector>

#include "streamt/deploy/plan.h"
#include "streamt/project/landed_table.h"

namespace filedge::deploy {

// Keeps the columns of the plan's streams beside the state, for later checks. Throws FileError.
void record_columns(const Deployment& deployment, const Plan& plan);

// Adds an error for each. It compares the project with what `apply` last recorded, with the registry's latest schemas,
// and with what exposures and pipelines declare.
void find_breaking_changes(const Deployment& deployment, const std::vector<project::LandedTable>& tables,
                           bool asks_registry, project::Diagnostics& diagnostics);

}  // namespace filedge::deploy
