#pragma once

#include <optional>
#include <unordered_map>

#include "streamt/deploy/plan.h"

namespace filedge::deploy {

class Planner {
 public:
  Planner(const Deployment& deployment, const PlanOptions& options, project::Diagnostics& diagnostics)
      : project_(deployment.project),
        services_(deployment.services),
        state_(deployment.state),
        options_(options),
        diagnostics_(diagnostics) {}

  // For artifacts in the order of compile(): a job's plan depends on those of its topics.
  Change plan(const project::Artifact& artifact);

 private:
  using Artifact = project::Artifact;

  // plan.cc
  Change plan_offline(const Artifact& artifact) const;
  Change plan_job_by_state(const project::Artifact& artifact) const;
  Change plan_absent(const Artifact& artifact, std::string detail) const;
  Change not_ours(const Artifact& artifact) const;
  Change plan_schema(const Artifact& artifact);

  // plan_topic.cc
  const kafka::TopicLayout* live_topic(const std::string& name);
  Change plan_topic(const Artifact& artifact);
  Change compare_topic(const Artifact& artifact, const kafka::TopicLayout& live);

  // plan_job.cc
  const LiveJob* running_job(const project::FlinkCluster& cluster, const std::string& name);
  Change plan_job(const Artifact& artifact, const project::FlinkCluster& cluster);
  Change plan_running_job(const Artifact& artifact, const LiveJob& job);
  std::string obstacle_to_starting(const Artifact& artifact);
  std::string obstacle_to_reading(const project::Input& input);
  // One from each partition that has any.
  std::vector<kafka::SampledMessage> first_messages(const std::string& topic);
  bool holds_rows(const std::string& topic) { return !first_messages(topic).empty(); }

  const project::Project& project_;
  Services& services_;
  const State& state_;
  const PlanOptions& options_;
  project::Diagnostics& diagnostics_;
  std::optional<std::map<std::string, kafka::TopicLayout>> live_topics_;
  std::map<std::string, std::vector<LiveJob>> live_jobs_;  // by cluster
  std::unordered_map<std::string, Action> topic_actions_;
};

}  // namespace filedge::deploy
