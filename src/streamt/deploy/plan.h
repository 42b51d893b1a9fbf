// What `apply` would do, found without changing anything.
#pragma once

#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "streamt/deploy/services.h"
#include "streamt/deploy/state.h"
#include "streamt/project/compile.h"

namespace filedge::deploy {

enum class Action {
  kNone,
  kCreate,
  kUpdate,
  kObserve,           // external
  kSkip,              // there is nowhere to deploy it
  kRequiresAdoption,  // not ours to change; this and the next stop the whole apply
  kBlocked,
};

const std::string& name_of(Action action);

struct Change {
  const project::Artifact* artifact = nullptr;
  Action action = Action::kNone;
  std::string detail;  // for people
  std::string seen;    // of the live resource, so that a saved plan can tell when that has changed

  // Of an update to a topic.
  int32_t grow_to = 0;
  kafka::Properties config;

  // "topic 'orders_clean'"
  std::string label() const;
  bool mutates() const { return action == Action::kCreate || action == Action::kUpdate; }
  bool stops_apply() const { return action >= Action::kRequiresAdoption; }
};

struct PlanOptions {
  bool offline = false;        // asks no server, and believes the state
  bool without_flink = false;  // believes the state about jobs
  bool force = false;          // allows settings that make Kafka discard messages
  std::string target;          // only this source or model, with all that it reads
  std::string tag;             // likewise, those with this tag
  // Models whose job may start though their topic holds rows, each with its savepoint or an empty string.
  std::map<std::string, std::string> restarts;
};

// What planning and applying work on. All of it must outlive a plan.
struct Deployment {
  const project::Project& project;
  const std::vector<project::Artifact>& artifacts;
  Services& services;
  State& state;
};

struct Plan {
  PlanOptions options;
  std::vector<Change> changes;              // in the order of applying
  std::unordered_set<std::string> streams;  // the names of those that were selected

  size_t count(Action action) const;
  bool is_blocked() const { return count(Action::kRequiresAdoption) + count(Action::kBlocked) > 0; }
};

Plan make_plan(const Deployment& deployment, const PlanOptions& options, project::Diagnostics& diagnostics);

}  // namespace filedge::deploy
