#include <fmt/format.h>

#include "base/text.h"
#include "streamt/deploy/planner_internal.h"

namespace filedge::deploy {
namespace {

// -1, which means no limit, becomes the largest.
uint64_t as_limit(const std::string& text) { return static_cast<uint64_t>(number_from(trim(text)).value_or(-1)); }

// In the brokers' spelling, which has no spaces in a list and no capitals in true.
bool is_same_value(std::string live, std::string wanted) {
  std::erase(live, ' ');
  std::erase(wanted, ' ');
  return ascii_lower(live) == ascii_lower(wanted) || live == wanted + ".0";
}

bool discards_messages(const std::string& key, const std::string& live, const std::string& wanted) {
  if (key == "retention.ms" || key == "retention.bytes") return as_limit(wanted) < as_limit(live);
  return key == "cleanup.policy";
}

}  // namespace

const kafka::TopicLayout* Planner::live_topic(const std::string& name) {
  if (!live_topics_) live_topics_ = services_.admin().topics();
  const auto found = live_topics_->find(name);
  return found == live_topics_->end() ? nullptr : &found->second;
}

Change Planner::plan_topic(const Artifact& artifact) {
  const kafka::TopicLayout* live = live_topic(artifact.physical_name);
  const int64_t partitions = artifact.model->topic_settings.partitions.value_or(1);
  if (live == nullptr) return plan_absent(artifact, count_of(partitions, "partition"));
  // A topic that we made just before a crash has no rows yet. One with rows came from someone else in the meantime.
  const bool is_ours =
      state_.record(artifact) != nullptr || (state_.intent(artifact) != nullptr && !holds_rows(artifact.physical_name));
  return is_ours ? compare_topic(artifact, *live) : not_ours(artifact);
}

Change Planner::compare_topic(const Artifact& artifact, const kafka::TopicLayout& live) {
  const project::TopicSettings& wanted = artifact.model->topic_settings;
  Change change{.artifact = &artifact, .seen = count_of(live.partitions, "partition")};
  std::vector<std::string> updates;
  std::vector<std::string> blockers;

  const int64_t partitions = wanted.partitions.value_or(live.partitions);
  if (partitions > live.partitions) {
    change.grow_to = static_cast<int32_t>(partitions);
    updates.push_back(fmt::format("partitions {} -> {}", live.partitions, partitions));
  } else if (partitions < live.partitions) {
    blockers.push_back(fmt::format("Kafka cannot go from {} partitions to {}. Keep them, or use a new topic.name.",
                                   live.partitions, partitions));
  }
  if (wanted.replication_factor.value_or(live.replication_factor) != live.replication_factor) {
    diagnostics_.warn(
        project::code::kLeftUndone, artifact.model->location,
        fmt::format("{} keeps its replication factor of {}: only Kafka's reassignment tool can change that.",
                    change.label(), live.replication_factor));
  }

  kafka::Properties config =
      wanted.config.empty() ? kafka::Properties() : services_.admin().config_of(artifact.physical_name);
  const bool may_discard = options_.force || project_.environment.safety.allow_destructive;
  for (const auto& [key, value] : wanted.config) {
    if (is_same_value(config[key], value)) continue;
    change.config[key] = value;
    updates.push_back(fmt::format("{} {} -> {}", key, config[key], value));
    if (!may_discard && discards_messages(key, config[key], value)) {
      blockers.push_back(
          updates.back() +
          " lets Kafka discard messages. If that is meant, add --force; for a saved plan, when you make it.");
    }
  }
  change.action = !blockers.empty() ? Action::kBlocked : !updates.empty() ? Action::kUpdate : Action::kNone;
  change.detail = blockers.empty() ? join(updates, ", ") : join(blockers, " ");
  return change;
}

}  // namespace filedge::deploy
