#include "streamt/deploy/apply.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/crash_point.h"
#include "base/sha256.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"
#include "format/schema/registration.h"
#include "streamt/project/source_schema.h"

namespace filedge::deploy {
namespace {

using project::Artifact;
using project::Refusal;
using project::ResourceKind;
using Mode = kafka::Admin::Mode;
namespace code = project::code;

constexpr size_t kJobIdDigits = 32;
constexpr int kMostJobIds = 5;
constexpr double kPollSeconds = 0.1;
constexpr double kSettlingSeconds = 5;

// Polls `is_settled` for a short while, and returns its last answer.
bool settles(const std::function<bool()>& is_settled) {
  for (const double start = steady_seconds(); !is_settled(); sleep_unless_stopped(kPollSeconds)) {
    if (steady_seconds() - start > kSettlingSeconds) return false;
  }
  return true;
}

class Applier {
 public:
  Applier(const Deployment& deployment, const Plan& plan, project::Diagnostics& diagnostics)
      : project_(deployment.project),
        services_(deployment.services),
        state_(deployment.state),
        options_(plan.options),
        diagnostics_(diagnostics) {}

  void check(const Change& change) {
    refusing(change, [&] {
      if (change.artifact->kind == ResourceKind::kTopic) change_topic(change, Mode::kOnlyCheck);
      if (change.artifact->kind == ResourceKind::kJob) flink_of(*change.artifact).check(job_of(*change.artifact));
    });
  }

  void apply(const Change& change) {
    const Artifact& artifact = *change.artifact;
    if (artifact.kind == ResourceKind::kJob) return refusing(change, [&] { start_job(artifact); });
    if (change.action == Action::kCreate) state_.intend(artifact);
    try {
      refusing(change, [&] {
        artifact.kind == ResourceKind::kTopic ? change_topic(change, Mode::kChange) : add_version(artifact);
      });
    } catch (const Refusal&) {
      state_.drop_intent(artifact);
      throw;
    }
    crash_point("apply." + name_of(artifact.kind) + "_changed");
    state_.confirm(artifact, artifact.checksum());
  }

 private:
  // Turns a server's refusal into ours.
  static void refusing(const Change& change, const std::function<void()>& action) {
    const Location& where = change.artifact->stream().location;
    try {
      action();
    } catch (const kafka::ChangeRefused& refusal) {
      throw Refusal(code::kDeployFailed, refusal.what(), where);
    } catch (const schema::BadSchema& refusal) {
      throw Refusal(code::kDeployFailed, "the registry refuses the " + change.label() + ": " + refusal.what(), where);
    } catch (const StatementRefused& refusal) {
      const project::Model& model = *change.artifact->model;
      std::string reason = refusal.what();
      if (reason.find("doesn't support consuming update") != std::string::npos)
        reason += ". Its rows change, so give it a 'primary_key'.";
      throw Refusal(code::kFlinkSql, "Flink refuses " + quote(model.name) + ": " + reason, model.sql_location);
    }
  }

  void add_version(const Artifact& artifact) {
    register_schema(services_.registry(), artifact.physical_name, *project::own_schema(*artifact.source));
  }

  void change_topic(const Change& change, Mode mode) {
    kafka::Admin& admin = services_.admin();
    const std::string& topic = change.artifact->physical_name;
    const project::TopicSettings& wanted = change.artifact->model->topic_settings;
    const kafka::TopicLayout layout{static_cast<int32_t>(wanted.partitions.value_or(1)),
                                    static_cast<int32_t>(wanted.replication_factor.value_or(1))};
    if (change.action == Action::kCreate) admin.create_topic(topic, layout, wanted.config, mode);
    if (change.grow_to > 0) admin.grow_partitions(topic, change.grow_to, mode);
    if (!change.config.empty()) admin.set_config(topic, change.config, mode);
    // Brokers hear of a change a moment after the controller has made it, and the next plan or job asks them.
    if (mode == Mode::kChange) settles([&] { return admin.topics()[topic].partitions >= layout.partitions; });
  }

  Flink& flink_of(const Artifact& artifact) {
    return services_.flink(*project_.environment.runtime.find_flink_cluster(artifact.model->flink_cluster));
  }

  project::flink::Job job_of(const Artifact& artifact) const {
    return project::flink::job_for(project_, *artifact.model, project::flink::Secrets::kValues);
  }

  // The job with this id, once Flink has had time to set it up.
  static std::optional<LiveJob> find_job(Flink& flink, const std::string& id) {
    std::optional<LiveJob> job;
    settles([&] {
      const std::vector<LiveJob> jobs = flink.jobs();
      if (const auto found = std::ranges::find(jobs, id, &LiveJob::id); found != jobs.end()) job = *found;
      return job && (job->state == "RUNNING" || job->has_ended());
    });
    return job;
  }

  bool submit(const Artifact& artifact, const std::string& id) {
    project::flink::Job job = job_of(artifact);
    const auto restart = options_.restarts.find(artifact.model->name);
    if (restart == options_.restarts.end() || restart->second.empty()) return flink_of(artifact).submit(job, id);
    job.settings["execution.state-recovery.path"] = restart->second;
    try {
      return flink_of(artifact).submit(job, id);
    } catch (const StatementRefused& refusal) {
      // Flink's own advice is to drop the state that does not fit, which would lose or repeat rows.
      if (std::string_view(refusal.what()).find("Cannot map checkpoint") == std::string_view::npos) throw;
      throw StatementRefused(
          "the savepoint does not fit the new query. Go back to the old one, or start afresh under a new topic.name.");
    }
  }

  // An interrupted apply may have a submission still under way, which no list of jobs shows yet. Using its id again
  // makes Flink itself refuse whichever of the two comes second.
  void start_job(const Artifact& artifact) {
    if (state_.intent(artifact) == nullptr) {
      state_.intend(artifact, next_id(fmt::format("{}/{}", artifact.physical_name, state_.serial())));
    }
    for (int tries = 0; tries < kMostJobIds; ++tries) {
      const Record intent = *state_.intent(artifact);
      const bool is_new = submit(artifact, intent.job_id);
      crash_point("apply.flink_job_changed");
      const std::optional<LiveJob> job = find_job(flink_of(artifact), intent.job_id);
      if (job ? !job->has_ended() : is_new) {
        if (job && job->state != "RUNNING")
          diagnostics_.warn(code::kLeftUndone, artifact.model->location, job->trouble());
        return state_.confirm(artifact, is_new ? artifact.checksum() : intent.checksum);
      }
      state_.intend(artifact, next_id(intent.job_id));
      if (is_new)
        throw StatementRefused(fmt::format("its job was {} at once. Look up {} in Flink.", job->state, job->id));
    }
    throw StatementRefused("every id offered belongs to a job that has ended. Apply again.");
  }

  static std::string next_id(const std::string& seed) { return sha256_hex(seed).substr(0, kJobIdDigits); }

  const project::Project& project_;
  Services& services_;
  State& state_;
  const PlanOptions& options_;
  project::Diagnostics& diagnostics_;
};

}  // namespace

void check_plan(const Deployment& deployment, const Plan& plan, project::Diagnostics& diagnostics) {
  Applier applier(deployment, plan, diagnostics);
  const bool is_blocked = plan.is_blocked();
  for (const Change& change : plan.changes) {
    if (change.stops_apply()) {
      diagnostics.error(change.action == Action::kBlocked ? code::kSafetyBlocked : code::kOwnershipRequired,
                        change.artifact->stream().location, change.label() + ": " + change.detail);
    }
    try {
      if (change.mutates() && !is_blocked) applier.check(change);
    } catch (const Refusal& refusal) {
      refusal.add_to(diagnostics);
    }
  }
}

void apply_plan(const Deployment& deployment, const Plan& plan, project::Diagnostics& diagnostics,
                const std::function<void(const Change&)>& done) {
  Applier applier(deployment, plan, diagnostics);
  for (const Change& change : plan.changes) {
    throw_if_stop_requested();
    if (change.mutates()) {
      applier.apply(change);
      done(change);
    } else if (change.action == Action::kNone) {
      deployment.state.confirm(*change.artifact, change.artifact->checksum());
    }
  }
}

}  // namespace filedge::deploy
