// Carrying out a plan, and taking resources over. Nothing here deletes anything.
#pragma once

#include <functional>
#include <string>

#include "streamt/deploy/plan.h"

namespace filedge::deploy {

// Reports whatever blocks the plan, and each change that Kafka or Flink says it would refuse. Changes nothing.
void check_plan(const Deployment& deployment, const Plan& plan, project::Diagnostics& diagnostics);

// For a plan that passed its check. Calls `done` after each change. Stops at the first failure, by an exception;
// planning and applying again goes on from there, as it does after a crash.
void apply_plan(const Deployment& deployment, const Plan& plan, project::Diagnostics& diagnostics,
                const std::function<void(const Change&)>& done);

struct Adoption {
  project::ResourceKind kind = project::ResourceKind::kTopic;
  std::string name;                // of the source or the model
  std::string confirmed_resource;  // its physical name, or its key in the state
  std::string confirmed_environment;
};

// Records a live resource as ours, and changes only the state. Throws project::Refusal.
const project::Artifact& adopt(const Deployment& deployment, const Adoption& adoption);

}  // namespace filedge::deploy
