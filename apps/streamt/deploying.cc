#include "deploying.h"

#include <fmt/format.h>

#include "streamt/deploy/registered_schemas.h"

namespace filedge::streamt {

using deploy::Action;

Workspace::Workspace(Invocation& run, deploy::State::Access access, bool offline)
    : project_(run.load()), services_(project_.environment.runtime) {
  if (!offline && run.diagnostics.errors.empty()) complete_job_inputs(project_, services_, run.diagnostics);
  work_out_columns(project_, project::ColumnFaults::kRefuse, run.diagnostics);
  check_rules(project_, run.diagnostics);
  run.diagnostics.stop_on_errors();
  artifacts_ = compile(project_, run.diagnostics);
  run.diagnostics.stop_on_errors();
  state_.emplace(project_, access);
}

void Workspace::write_generated_files() const {
  project::write_generated_files(join_path(project_.folder, "generated"), generated_files(project_, artifacts_));
}

std::vector<cli::Option> PlanFlags::options() {
  return {{"-t,--target", &target, "Only this model or source, and what it reads", "NAME"},
          {"-s,--select", &select, "Only those with this tag, and what they read", "tag:TAG"},
          {"--restart", &restarts, "Start a stopped job though its topic holds rows: afresh, or from a savepoint",
           "MODEL[=SAVEPOINT]"},
          {"--force", &force, "Allow topic settings that let Kafka discard messages"}};
}

deploy::PlanOptions PlanFlags::parse() const {
  constexpr std::string_view kTag = "tag:";
  if (!select.empty() && (!select.starts_with(kTag) || select == kTag))
    throw cli::UsageError("--select takes tag:NAME.");
  deploy::PlanOptions parsed{.force = force, .target = target, .tag = select.empty() ? "" : select.substr(kTag.size())};
  for (const std::string& restart : restarts) {
    const size_t equals = restart.find('=');
    // An unset shell variable must not turn a resumption into a fresh start.
    if (restart.ends_with('=')) throw cli::UsageError("--restart " + restart + " lacks its savepoint.");
    parsed.restarts[restart.substr(0, equals)] = equals == std::string::npos ? "" : restart.substr(equals + 1);
  }
  return parsed;
}

std::string line_for(const deploy::Change& change, std::string_view verb) {
  return fmt::format("{:<8} {}{}{}\n", verb, change.label(), change.detail.empty() ? "" : ": ", change.detail);
}

std::string text_of(const deploy::Plan& plan) {
  std::string text;
  for (const deploy::Change& change : plan.changes) {
    if (change.action == Action::kNone || change.action == Action::kObserve) continue;
    text += line_for(change, change.stops_apply() ? "BLOCKED" : name_of(change.action));
  }
  return text + fmt::format("Plan: {} to create, {} to update, {} unchanged, {} external.{}\n",
                            plan.count(Action::kCreate), plan.count(Action::kUpdate), plan.count(Action::kNone),
                            plan.count(Action::kObserve),
                            plan.is_blocked() ? " While anything is blocked, apply changes nothing." : "");
}

}  // namespace filedge::streamt
