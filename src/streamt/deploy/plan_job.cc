#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "streamt/deploy/planner_internal.h"

namespace filedge::deploy {

const LiveJob* Planner::running_job(const project::FlinkCluster& cluster, const std::string& name) {
  if (!live_jobs_.contains(cluster.name)) live_jobs_[cluster.name] = services_.flink(cluster).jobs();
  const std::vector<LiveJob>& jobs = live_jobs_[cluster.name];
  const auto found =
      std::ranges::find_if(jobs, [&](const LiveJob& job) { return job.name == name && !job.has_ended(); });
  return found == jobs.end() ? nullptr : &*found;
}

std::vector<kafka::SampledMessage> Planner::first_messages(const std::string& topic) {
  std::vector<kafka::SampledMessage> first;
  const auto partitions =
      live_topic(topic) == nullptr ? std::nullopt : services_.sampler().read(topic, kafka::Sampler::End::kOldest, 1);
  if (!partitions) return first;
  for (const auto& [partition, messages] : *partitions) first.insert(first.end(), messages.begin(), messages.end());
  return first;
}

Change Planner::plan_job(const Artifact& artifact, const project::FlinkCluster& cluster) {
  if (const LiveJob* job = running_job(cluster, artifact.physical_name)) return plan_running_job(artifact, *job);
  if (topic_actions_.at(artifact.model->topic) == Action::kRequiresAdoption) {
    return {&artifact, Action::kRequiresAdoption, "adopt its topic first."};
  }
  if (std::string obstacle = obstacle_to_starting(artifact); !obstacle.empty()) {
    return {&artifact, Action::kBlocked, std::move(obstacle)};
  }
  const auto restart = options_.restarts.find(artifact.model->name);
  const bool has_savepoint = restart != options_.restarts.end() && !restart->second.empty();
  return {&artifact, Action::kCreate,
          "on " + cluster.name + (has_savepoint ? ", from the savepoint" : ", from the oldest messages")};
}

Change Planner::plan_running_job(const Artifact& artifact, const LiveJob& job) {
  const Record* intent = state_.intent(artifact);
  const Record* record = intent != nullptr && intent->job_id == job.id ? intent : state_.record(artifact);
  if (record == nullptr) return not_ours(artifact);
  if (record->checksum != artifact.checksum()) {
    return {&artifact, Action::kBlocked,
            fmt::format("its SQL or settings have changed, and it is running as {}. Stop it in Flink with a savepoint, "
                        "then apply with --restart {}=SAVEPOINT.",
                        job.id, shell_word(artifact.model->name)),
            job.id};
  }
  if (job.state != "RUNNING") diagnostics_.warn(project::code::kLeftUndone, artifact.model->location, job.trouble());
  return {&artifact, Action::kNone, "", job.id};
}

std::string Planner::obstacle_to_reading(const project::Input& input) {
  const std::string& topic = project_.find_stream(input.name)->topic;
  if (live_topic(topic) == nullptr && !topic_actions_.contains(topic)) {
    return fmt::format("the topic {} of {} does not exist. Its owner must create it first.", quote(topic),
                       quote(input.name));
  }
  const project::Source* source = project_.find_source(input.name);
  if (source == nullptr) return "";
  if (source->format() == project::Format::kAvro) {
    return project_.environment.runtime.registry
               ? ""
               : "reading the Avro of " + quote(input.name) + " needs runtime.schema_registry.";
  }
  const auto has_prefix = [](const kafka::SampledMessage& message) {
    return message.value && message.value->starts_with('\0');
  };
  if (std::ranges::none_of(first_messages(topic), has_prefix)) return "";
  return "the messages of " + quote(input.name) +
         " begin with a schema registry's prefix, and Flink reads JSON only without one. If they are Avro, give the "
         "source a 'schema' block.";
}

std::string Planner::obstacle_to_starting(const Artifact& artifact) {
  const project::Model& model = *artifact.model;
  if (const auto& kafka = project_.environment.runtime.kafka; kafka && !kafka->signs_in_by_password())
    return "a job can sign in to Kafka by PLAIN, SCRAM or a certificate, but not by " + kafka->sasl_mechanism + ".";
  // What was started before may have had another name, or another cluster.
  if (const Record* earlier = state_.intent(artifact) != nullptr ? state_.intent(artifact) : state_.entry(artifact)) {
    for (const auto& [name, cluster] : project_.environment.runtime.flink_clusters) {
      if (const LiveJob* job = running_job(cluster, earlier->physical_name)) {
        return fmt::format("it is still running as {} on {}. Stop that job first.", job->id, quote(name));
      }
    }
  }
  for (const project::Input& input : model.inputs) {
    if (std::string obstacle = obstacle_to_reading(input); !obstacle.empty()) return obstacle;
  }
  if (options_.restarts.contains(model.name) || !holds_rows(model.topic)) return "";
  return fmt::format(
      "it is not running, and {0} already holds rows, which a new job would write again. Go on from a "
      "savepoint with --restart {1}=SAVEPOINT, or accept the repeats with --restart {1}.",
      quote(model.topic), shell_word(model.name));
}

}  // namespace filedge::deploy
