// Plans as JSON: to show, and to save for review.
#pragma once

#include <string>

#include "base/json.h"
#include "streamt/deploy/plan.h"

namespace filedge::deploy {

Json describe(const Deployment& deployment, const Change& change);
Json describe(const Deployment& deployment, const Plan& plan);

// Plans again, with the options of the plan saved in `path`, and returns the result if it is still the same.
// Throws project::Refusal otherwise.
Plan renew_saved_plan(const Deployment& deployment, const std::string& path, project::Diagnostics& diagnostics);

}  // namespace filedge::deploy
