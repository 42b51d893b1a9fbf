#include <fmt/format.h>

#include "base/crash_point.h"
#include "base/log.h"
#include "base/text.h"
#include "source/queue/assignment_internal.h"

namespace filedge::queue {
namespace {

std::map<int32_t, Commit> intents_of(const std::map<int32_t, PartitionRound>& steps) {
  std::map<int32_t, Commit> intents;
  for (const auto& [partition, step] : steps) {
    if (step.batches.empty()) continue;
    Checkpoint checkpoint = step.before;
    checkpoint.encoding = step.encoding;
    checkpoint.last_message = step.after.last_message;
    checkpoint.dead_in_a_row = step.after.dead_in_a_row;
    checkpoint.intent.clear();
    for (const Batch& batch : step.batches) checkpoint.intent.push_back(batch.cut);
    intents[partition] = commit_of(checkpoint);
  }
  return intents;
}

std::vector<landing::Parcel*> parcels_of(std::map<int32_t, PartitionRound>& steps) {
  std::vector<landing::Parcel*> parcels;
  for (auto& [partition, step] : steps) {
    for (Batch& batch : step.batches) {
      if (batch.parcel) parcels.push_back(&*batch.parcel);
    }
  }
  return parcels;
}

void report_landed(Materializer& run, const std::map<int32_t, PartitionRound>& steps) {
  for (const auto& [partition, step] : steps) {
    for (const Batch& batch : step.batches) {
      if (!batch.parcel) continue;
      ++run.report.files;
      run.report.counts += batch.counts;
      if (batch.counts.dead_letters == 0) continue;
      const std::string path = join_path(run.source.dead_letter_dir, batch.parcel->name.of_dead_letters().plain());
      log::warning("materialize.dead_letters",
                   fmt::format("{} could not be decoded; see '{}'", count_of(batch.counts.dead_letters, "message"),
                               printable(path)),
                   {{"partition", partition}, {"dead_letters", batch.counts.dead_letters}, {"path", path}});
    }
  }
}

}  // namespace

void check_topic(Consumer& consumer, const std::string& topic, const std::string& topic_id) {
  const auto id = consumer.topic_id();
  if (!id || ids_differ(*id, topic_id)) throw Unavailable("the topic " + quote(topic) + " was deleted while in use");
}

void commit_checkpoints(Assignment& assignment, const std::map<int32_t, Checkpoint>& checkpoints, Saving saving) {
  if (checkpoints.empty()) return;
  std::map<int32_t, Commit> commits;
  Marks marks;
  for (const auto& [partition, checkpoint] : checkpoints) {
    commits[partition] = commit_of(checkpoint);
    marks[partition] = {checkpoint.topic_id, checkpoint.offset, checkpoint.truncations};
  }
  assignment.consumer.commit(commits);
  crash_point("materialize.committed");
  save_marks(assignment.run.source, marks, saving);
  crash_point("materialize.state_saved");
}

void land_round(Assignment& assignment, std::map<int32_t, PartitionRound>& steps) {
  if (steps.empty()) return;
  // A client may read on into a new topic of the same name without a word.
  check_topic(assignment.consumer, assignment.run.source.topic, assignment.topic_id);

  const std::map<int32_t, Commit> intents = intents_of(steps);
  const auto record = [&] {
    crash_point("materialize.staged");
    assignment.consumer.commit(intents);
    crash_point("materialize.intent_committed");
  };
  const auto settle = [&] {
    report_landed(assignment.run, steps);
    std::map<int32_t, Checkpoint> ends;
    for (const auto& [partition, step] : steps) ends[partition] = step.after;
    commit_checkpoints(assignment, ends, Saving::kRaise);
  };
  intents.empty() ? settle() : assignment.outbox.send(parcels_of(steps), {record, settle});
  ++assignment.run.rounds;
}

}  // namespace filedge::queue
