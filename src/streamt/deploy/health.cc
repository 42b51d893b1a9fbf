#include "streamt/deploy/health.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "streamt/deploy/services.h"

namespace filedge::deploy {
namespace {

using Status = CheckResult::Status;

void add_problem(StreamHealth& health, Status status, std::string problem) {
  health.status = std::max(health.status, status);
  health.problems.push_back(std::move(problem));
}

void add_consumer(StreamHealth& health, ConsumerLag consumer, const kafka::Sampler::Extent& extent,
                  Services& services) {
  const kafka::Offsets committed = services.admin().committed(consumer.group, health.stream->topic);
  int64_t lost = 0;
  for (const auto& [partition, start] : extent.starts) {
    const int64_t next = committed.contains(partition) ? committed.at(partition) : start;
    consumer.lag += std::max<int64_t>(0, extent.ends.at(partition) - std::max(next, start));
    lost += std::max<int64_t>(0, start - next);
  }
  if (lost > 0) {
    add_problem(
        health, Status::kFailed,
        fmt::format("{} were deleted before the group {} read them", count_of(lost, "offset"), quote(consumer.group)));
  }
  health.consumers.push_back(std::move(consumer));
}

StreamHealth health_of_topic(const project::Project& project, const project::Stream& stream,
                             const std::vector<project::LandedTable>& tables, Services& services) {
  StreamHealth health{&stream};
  const auto extent = services.sampler().extent_of(stream.topic);
  const auto newest = services.sampler().read(stream.topic, kafka::Sampler::End::kNewest, kMessagesForFreshness);
  if (!extent || !newest) {
    add_problem(health, Status::kFailed, "the topic does not exist");
    return health;
  }
  health.partitions = std::ssize(extent->starts);
  health.offsets = 0;
  for (const auto& [partition, start] : extent->starts) *health.offsets += extent->ends.at(partition) - start;
  const project::Source* source = project.find_source(stream.name);
  CheckResult freshness;
  judge_freshness(*newest, source && source->freshness ? *source->freshness : project::Freshness(), freshness);
  health.age_seconds = freshness.lag_seconds;
  if (freshness.status != Status::kPassed) add_problem(health, freshness.status, freshness.summary);
  for (const project::LandedTable& table : tables) {
    if (table.source != stream.name) continue;
    for (const std::string& group : table.consumer_groups) add_consumer(health, {table.name, group}, *extent, services);
  }
  for (const project::Exposure& exposure : project.exposures) {
    if (!exposure.consumer_group.empty() && std::ranges::count(exposure.reads, stream.name) > 0)
      add_consumer(health, {exposure.name, exposure.consumer_group}, *extent, services);
  }
  return health;
}

// Asks each cluster once.
class Jobs {
 public:
  explicit Jobs(Services& services) : services_(services) {}

  std::string state_of(const project::FlinkCluster& cluster, const std::string& name) {
    const auto [known, is_new] = by_cluster_.try_emplace(cluster.name);
    try {
      if (is_new) known->second = services_.flink(cluster).jobs();
    } catch (const Unavailable&) {
      known->second.reset();
    }
    if (!known->second) return "unknown, since Flink does not answer";
    std::string state = "not started";
    for (const LiveJob& job : *known->second) {
      if (job.name != name) continue;
      state = job.state;
      if (!job.has_ended()) break;
    }
    return state;
  }

 private:
  Services& services_;
  std::map<std::string, std::optional<std::vector<LiveJob>>> by_cluster_;
};

}  // namespace

std::vector<StreamHealth> health_of(const project::Project& project, const std::vector<project::Artifact>& artifacts,
                                    const std::vector<project::LandedTable>& tables, Services& services) {
  std::vector<StreamHealth> all;
  all.reserve(project.sources.size() + project.models.size());
  for (const project::Source& source : project.sources)
    all.push_back(health_of_topic(project, source, tables, services));
  Jobs jobs(services);
  for (const project::Model& model : project.models) {
    if (!model.is_deployed()) continue;
    StreamHealth& health = all.emplace_back(health_of_topic(project, model, tables, services));
    const auto job = std::ranges::find_if(artifacts, [&](const project::Artifact& artifact) {
      return artifact.kind == project::ResourceKind::kJob && artifact.model == &model;
    });
    const project::FlinkCluster* cluster = project.environment.runtime.find_flink_cluster(model.flink_cluster);
    if (!cluster || job == artifacts.end() || model.ownership == project::Ownership::kExternal) continue;
    health.job_state = jobs.state_of(*cluster, job->physical_name);
    if (health.job_state != "RUNNING") add_problem(health, Status::kFailed, "its job is " + health.job_state);
  }
  return all;
}

}  // namespace filedge::deploy
