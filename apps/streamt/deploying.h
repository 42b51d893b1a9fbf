// What plan, apply and adopt share.
#pragma once

#include <string>
#include <vector>

#include "invocation.h"
#include "streamt/deploy/plan.h"

namespace filedge::streamt {

// The chosen project, compiled, with its servers and its state.
class Workspace {
 public:
  Workspace(Invocation& run, deploy::State::Access access, bool offline = false);

  const project::Project& project() const { return project_; }
  deploy::Deployment deployment() { return {project_, artifacts_, services_, *state_}; }
  void write_generated_files() const;

 private:
  project::Project& project_;
  deploy::Services services_;
  std::vector<project::Artifact> artifacts_;
  std::optional<deploy::State> state_;
};

// The flags that shape a plan.
struct PlanFlags {
  std::string target;
  std::string select;
  std::vector<std::string> restarts;
  bool force = false;

  std::vector<cli::Option> options();
  // Throws cli::UsageError.
  deploy::PlanOptions parse() const;
};

// One line, with `verb` for its action.
std::string line_for(const deploy::Change& change, std::string_view verb);
// A line for each resource that is not as declared, and a count of the rest.
std::string text_of(const deploy::Plan& plan);

}  // namespace filedge::streamt
