// What the steps of a run share.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "source/landing/outbox.h"
#include "source/queue/materialize.h"
#include "source/queue/rereader.h"

namespace filedge::queue {

// Lasts as long as the process.
class Materializer {
 public:
  Materializer(const Job& asked, QueueReport& progress);

  LineWriter& lines_for(const Encoding& wanted);
  // Asks the registry, once, for the version of the topic's schema that messages are read as. Throws Unavailable.
  void choose_schema();
  Decisions decisions_for(int32_t partition) const {
    return open_to_decisions->contains(partition) ? job.decisions : Decisions();
  }

  const Job& job;
  const QueueSource& source;
  QueueReport& report;
  landing::Folder watched;
  Encoding encoding;  // the source's, with the chosen schema
  // Where a drain ends: the end of each partition when the run began.
  std::optional<std::map<int32_t, int64_t>> snapshot;
  std::string snapshot_topic_id;
  int64_t rounds = 0;
  std::optional<int64_t> schema_version;  // that the contract selected when the run began
  // The operator's flags answer for the partitions that existed at the start, until each is first taken over.
  std::optional<std::set<int32_t>> open_to_decisions;

 private:
  std::optional<schema::Registry> registry_;
  bool has_chosen_schema_ = false;
  std::deque<LineWriter> lines_;
};

// Lasts from one assignment of partitions until they are revoked or anything fails. Nothing read or staged in one
// assignment is trusted in the next, which starts again from the committed offsets.
struct Assignment {
  Materializer& run;
  Consumer& consumer;
  std::string topic_id;
  landing::Outbox outbox;

  BatchContext batch_context(const Encoding& encoding) const;
};

// One partition's share of a round: `batches` take it from `before` to `after`.
struct PartitionRound {
  Checkpoint before;
  Encoding encoding;
  std::vector<Batch> batches;
  Checkpoint after;
};

// Sends the Files, with their intent in the committed offsets, and then commits `after`.
void land_round(Assignment& assignment, std::map<int32_t, PartitionRound>& steps);

// Commits these, and notes them in state_dir.
void commit_checkpoints(Assignment& assignment, const std::map<int32_t, Checkpoint>& checkpoints, Saving saving);

// Throws Unavailable unless the topic is still the one of this id.
void check_topic(Consumer& consumer, const std::string& topic, const std::string& topic_id);

// Finds or rebuilds the Files of unfinished intents.
class Recovery {
 public:
  Recovery(Assignment& assignment, Rereader& reader) : assignment_(assignment), reader_(reader) {}

  std::variant<PartitionRound, Question> plan(int32_t partition, const Checkpoint& checkpoint,
                                              const PartitionFacts& facts);

 private:
  std::optional<Batch> find(int32_t partition, const Cut& cut, const Encoding& encoding);
  std::optional<Batch> rebuild(int32_t partition, const Cut& cut, int64_t read_from, const Checkpoint& checkpoint);
  bool may_redo(const Decisions& decisions, const std::optional<Batch>& rebuilt, bool is_lost) const;

  Assignment& assignment_;
  Rereader& reader_;
};

// Settles what earlier owners left of the assigned partitions, and returns where each goes on, as committed.
std::map<int32_t, Checkpoint> resume_partitions(Assignment& assignment);

}  // namespace filedge::queue
