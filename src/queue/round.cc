#include <fmt/format.h>

#include "base/crash_point.h"
#include "base/log.h"
#include "base/text.h"
#include "queue/run_internal.h"

namespace filedge::queue {
namespace {

std::map<int32_t, kafka::Commit> intents_of(const std::map<int32_t, Step>& steps) {
  std::map<int32_t, kafka::Commit> intents;
  for (const auto& [partition, step] : steps) {
    if (step.batches.empty()) continue;
    Checkpoint checkpoint = step.before;
    checkpoint.encoding = step.encoding;
    checkpoint.last_message = step.after.last_message;
    checkpoint.intent.clear();
    for (const Batch& batch : step.batches) checkpoint.intent.push_back(batch.cut);
    intents[partition] = commit_of(checkpoint);
  }
  return intents;
}

std::vector<land::Delivery*> deliveries_of(std::map<int32_t, Step>& steps) {
  std::vector<land::Delivery*> deliveries;
  for (auto& [partition, step] : steps) {
    for (Batch& batch : step.batches) {
      if (batch.delivery) deliveries.push_back(&*batch.delivery);
    }
  }
  return deliveries;
}

void report_landed(Run& run, const std::map<int32_t, Step>& steps) {
  for (const auto& [partition, step] : steps) {
    for (const Batch& batch : step.batches) {
      if (!batch.delivery) continue;
      ++run.report.files;
      run.report.counts += batch.counts;
      if (batch.counts.dead_letters == 0) continue;
      const std::string path = join_path(run.source.dead_letter_dir, batch.delivery->name.of_dead_letters().plain());
      log::warning("materialize.dead_letters",
                   fmt::format("{} could not be decoded; see '{}'", count_of(batch.counts.dead_letters, "message"),
                               printable(path)),
                   {{"partition", partition}, {"dead_letters", batch.counts.dead_letters}, {"path", path}});
    }
  }
}

}  // namespace

void check_topic(kafka::Consumer& consumer, const std::string& topic, const std::string& topic_id) {
  const auto id = consumer.topic_id();
  if (!id || ids_differ(*id, topic_id)) throw Unavailable("the topic " + quote(topic) + " was deleted while in use");
}

void commit_checkpoints(Tenure& tenure, const std::map<int32_t, Checkpoint>& checkpoints, Saving saving) {
  if (checkpoints.empty()) return;
  std::map<int32_t, kafka::Commit> commits;
  Marks marks;
  for (const auto& [partition, checkpoint] : checkpoints) {
    commits[partition] = commit_of(checkpoint);
    marks[partition] = {checkpoint.topic_id, checkpoint.offset, checkpoint.truncations};
  }
  tenure.consumer.commit(commits);
  crash_point("materialize.committed");
  save_marks(tenure.run.source, marks, saving);
  crash_point("materialize.state_saved");
}

void land_round(Tenure& tenure, std::map<int32_t, Step>& steps) {
  if (steps.empty()) return;
  // librdkafka reads on into a new topic of the same name without a word.
  check_topic(tenure.consumer, tenure.run.source.topic, tenure.topic_id);

  if (const auto intents = intents_of(steps); !intents.empty()) {
    const std::vector<land::Delivery*> deliveries = deliveries_of(steps);
    tenure.staging.secure(deliveries);
    crash_point("materialize.staged");
    tenure.consumer.commit(intents);
    crash_point("materialize.intent_committed");
    tenure.run.landing.promote(deliveries, tenure.staging);
    report_landed(tenure.run, steps);
  }

  std::map<int32_t, Checkpoint> ends;
  for (const auto& [partition, step] : steps) ends[partition] = step.after;
  commit_checkpoints(tenure, ends, Saving::kRaise);
  ++tenure.run.rounds;
}

}  // namespace filedge::queue
