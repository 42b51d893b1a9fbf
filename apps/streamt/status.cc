#include <fmt/format.h>

#include <memory>

#include "base/text.h"
#include "deploying.h"
#include "pipelines.h"
#include "streamt/deploy/health.h"

namespace filedge::streamt {
namespace {

using deploy::StreamHealth;
using Status = deploy::CheckResult::Status;

const char* word_for(Status status) {
  return status == Status::kPassed ? "ok" : status == Status::kWarned ? "warning" : "failing";
}

Json describe(const StreamHealth& health) {
  Json consumers = Json::array();
  for (const auto& [reader, group, lag] : health.consumers)
    consumers.push_back({{"reader", reader}, {"consumer_group", group}, {"lag", lag}});
  return {{"name", health.stream->name},
          {"topic", health.stream->topic},
          {"owner", text_or_null(health.stream->owner)},
          {"health", word_for(health.status)},
          {"problems", health.problems},
          {"partitions", json_or_null(health.partitions)},
          {"offsets", json_or_null(health.offsets)},
          {"age_seconds", json_or_null(health.age_seconds)},
          {"job_state", text_or_null(health.job_state)},
          {"consumers", std::move(consumers)}};
}

std::string text_of(const StreamHealth& health) {
  std::vector<std::string> facts;
  if (health.partitions)
    facts = {count_of(*health.offsets, "offset") + " in " + count_of(*health.partitions, "partition")};
  if (health.age_seconds) facts.push_back("the newest " + count_of(*health.age_seconds, "second") + " old");
  if (health.job_state == "RUNNING") facts.emplace_back("its job is running");
  std::string text = fmt::format("{:<8} {} ({}){}{}\n", word_for(health.status), health.stream->name,
                                 health.stream->topic, facts.empty() ? "" : ": ", join(facts, ", "));
  for (const std::string& problem : health.problems) text += fmt::format("         {}\n", problem);
  for (const auto& [reader, group, lag] : health.consumers)
    text += fmt::format("         {} is {} behind (group {})\n", reader, count_of(lag, "offset"), group);
  return text;
}

void status(bool check, Invocation& run) {
  Workspace workspace(run, deploy::State::Access::kRead);
  const deploy::Deployment deployment = workspace.deployment();
  const std::vector<project::LandedTable> tables = find_tables(deployment.project, {}, run.diagnostics);
  Status worst = Status::kPassed;
  Json streams = Json::array();
  for (const StreamHealth& health : health_of(deployment.project, deployment.artifacts, tables, deployment.services)) {
    worst = std::max(worst, health.status);
    streams.push_back(describe(health));
    run.say(text_of(health));
    if (!check || health.status != Status::kFailed) continue;
    const project::Stream& stream = *health.stream;
    run.diagnostics.error(project::code::kUnhealthy, stream.location,
                          fmt::format("{}: {}.{}", stream.name, join(health.problems, "; "),
                                      stream.owner.empty() ? "" : " The owner is " + stream.owner + "."));
  }
  if (streams.empty()) run.say("The project has no source or model yet.");
  run.data = {{"health", word_for(worst)}, {"streams", std::move(streams)}};
}

}  // namespace

cli::Command status_command(const Common& common) {
  const auto check = std::make_shared<bool>();
  return {.name = "status",
          .summary = "Show each stream's freshness, the lag of its readers, and its job. Changes nothing.",
          .options = {{"--check", check.get(), "Exit 1 if a stream is failing"}},
          .examples = {"streamt status", "streamt -o json status --check"},
          .run = Invocation::of(common, "status", [check](Invocation& run) { status(*check, run); })};
}

}  // namespace filedge::streamt
