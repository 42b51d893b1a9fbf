#include "streamt/deploy/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "format/schema/registration.h"
#include "streamt/deploy/planner_internal.h"
#include "streamt/project/source_schema.h"

namespace filedge::deploy {
namespace {

using project::Artifact;
using project::Ownership;
using project::Refusal;
using project::ResourceKind;
namespace code = project::code;

std::unordered_set<std::string> selected_streams(const project::Project& project, const PlanOptions& options) {
  std::unordered_set<std::string> names;
  const auto consider = [&](const project::Stream& stream) {
    if ((options.target.empty() || stream.name == options.target) &&
        (options.tag.empty() || std::ranges::count(stream.tags, options.tag) > 0)) {
      names.insert(stream.name);
    }
  };
  std::ranges::for_each(project.sources, consider);
  std::ranges::for_each(project.models, consider);
  return project.with_upstream(std::move(names));
}

}  // namespace

const std::string& name_of(Action action) {
  static const std::vector<std::string> names{"none",   "create", "update", "observe", "skip", "requires_adoption",
                                              "blocked"};
  return names[static_cast<size_t>(action)];
}

std::string Change::label() const { return name_of(artifact->kind) + " " + quote(artifact->physical_name); }

size_t Plan::count(Action action) const { return std::ranges::count(changes, action, &Change::action); }

Change Planner::plan(const Artifact& artifact) {
  if (artifact.stream().ownership == Ownership::kExternal) return {&artifact, Action::kObserve, "external"};
  const project::FlinkCluster* cluster = nullptr;
  if (artifact.kind == ResourceKind::kJob) {
    cluster = project_.environment.runtime.find_flink_cluster(artifact.model->flink_cluster);
    if (cluster == nullptr) return {&artifact, Action::kSkip, "no Flink cluster is configured"};
  }
  if (options_.offline) return plan_offline(artifact);
  if (artifact.kind == ResourceKind::kSchema) return plan_schema(artifact);
  if (artifact.kind == ResourceKind::kJob && options_.without_flink) return plan_job_by_state(artifact);
  if (artifact.kind == ResourceKind::kJob) return plan_job(artifact, *cluster);
  Change change = plan_topic(artifact);
  topic_actions_[artifact.physical_name] = change.action;
  return change;
}

Change Planner::plan_offline(const Artifact& artifact) const {
  const Record* record = state_.record(artifact);
  if (record != nullptr) return {&artifact, record->checksum == artifact.checksum() ? Action::kNone : Action::kUpdate};
  const bool awaits_adoption =
      artifact.stream().ownership == Ownership::kAdopted && artifact.kind != ResourceKind::kJob;
  return awaits_adoption ? not_ours(artifact) : Change{&artifact, Action::kCreate};
}

// A job that has changed is running, or has left rows behind. Either way it cannot just be started.
Change Planner::plan_job_by_state(const Artifact& artifact) const {
  Change change = plan_offline(artifact);
  if (change.action != Action::kUpdate || options_.restarts.contains(artifact.model->name)) return change;
  return {&artifact, Action::kBlocked,
          fmt::format("its SQL or settings have changed. Stop it in Flink with a savepoint, then apply with --restart "
                      "{}=SAVEPOINT.",
                      shell_word(artifact.model->name))};
}

Change Planner::plan_absent(const Artifact& artifact, std::string detail) const {
  if (artifact.stream().ownership == Ownership::kAdopted && state_.record(artifact) == nullptr) {
    return {&artifact, Action::kRequiresAdoption,
            "it is declared adopted, but does not exist. To have it made, set ownership.mode to managed."};
  }
  return {&artifact, Action::kCreate, std::move(detail)};
}

Change Planner::not_ours(const Artifact& artifact) const {
  const std::string& environment = project_.environment.name;
  const std::string command =
      fmt::format("streamt adopt{} --kind {} --name {} --confirm-resource {} --confirm-env {}",
                  environment == "default" ? "" : " --env " + shell_word(environment), name_of(artifact.kind),
                  shell_word(artifact.stream().name), shell_word(artifact.physical_name), shell_word(environment));
  const bool is_declared = artifact.stream().ownership == Ownership::kAdopted;
  return {&artifact, Action::kRequiresAdoption,
          fmt::format("this project neither made nor adopted it. To take it over, {}run: {}",
                      is_declared ? "" : "set ownership.mode to adopted and ", command)};
}

Change Planner::plan_schema(const Artifact& artifact) {
  schema::Registry& registry = services_.registry();
  const std::string& subject = artifact.physical_name;
  const auto latest = registry.version_of(subject);
  if (!latest) return plan_absent(artifact, name_of(artifact.source->format()));

  // Only a subject that is ours gets more than that GET.
  const bool is_recorded = state_.record(artifact) != nullptr;
  const Record* intent = state_.intent(artifact);
  if (!is_recorded && intent == nullptr) return not_ours(artifact);
  const schema::Schema wanted = *project::own_schema(*artifact.source);
  const std::string seen = fmt::format("version {}", latest->version);
  if (is_registered(registry, subject, wanted)) return {&artifact, Action::kNone, "", seen};
  // Someone else may have made the subject after our intent to do so.
  if (!is_recorded) return not_ours(artifact);

  const std::vector<std::string> reasons = incompatibilities(registry, subject, wanted);
  if (reasons.empty())
    return {&artifact, Action::kUpdate, "a new version after " + std::to_string(latest->version), seen};
  return {
      &artifact, Action::kBlocked,
      fmt::format(
          "the registry finds the schema incompatible with {} ({}). Make the change compatible, or use a new subject.",
          seen, join(reasons, "; ")),
      seen};
}

Plan make_plan(const Deployment& deployment, const PlanOptions& options, project::Diagnostics& diagnostics) {
  if (!options.target.empty()) deployment.project.require_stream(options.target);
  for (const auto& [name, savepoint] : options.restarts) deployment.project.require_stream(name);
  const std::unordered_set<std::string> selected = selected_streams(deployment.project, options);
  if (selected.empty() && !options.tag.empty()) {
    throw Refusal(code::kModelNotFound, "nothing that was selected has the tag " + quote(options.tag) + ".");
  }
  Plan plan{.options = options, .streams = selected};
  Planner planner(deployment, options, diagnostics);
  for (const Artifact& artifact : deployment.artifacts) {
    if (selected.contains(artifact.stream().name)) plan.changes.push_back(planner.plan(artifact));
  }
  if (const size_t skipped = plan.count(Action::kSkip); skipped > 0) {
    diagnostics.warn(code::kLeftUndone, {},
                     "runtime.flink has no cluster, which leaves " + count_of(static_cast<int64_t>(skipped), "job") +
                         " not started. Add one, or run the SQL in generated/flink/ yourself.");
  }
  return plan;
}

}  // namespace filedge::deploy
