// Each pipeline's last run: how it was started, and how it ended.
#pragma once

#include "ingest/audit/queries.h"
#include "ingest/audit/worker.h"

namespace filedge::audit {

// The paths are absolute.
struct RunPlace {
  std::string dest_table;
  std::string write_mode;
  std::string config_path;
  std::string directory;
  std::string working_directory;
};

enum class RunOutcome { kOk, kFilesFailed, kInterrupted, kError, kDied };

const char* to_string(RunOutcome outcome);

struct LastRun {
  RunOutcome outcome = RunOutcome::kOk;
  std::string time;  // of its end, or of the start of one that died
  std::string message;

  // Whether it was cut short, and not by an operator.
  bool has_stopped() const { return outcome == RunOutcome::kError || outcome == RunOutcome::kDied; }
};

struct PipelineRuns {
  std::string pipeline;
  RunPlace place;
  std::string setup;                         // its id
  std::optional<LastRun> last;               // nothing until one has ended
  std::optional<std::string> running_since;  // of one that is going on
};

// In order of name.
std::vector<PipelineRuns> last_runs(Database& database, const PipelineFilter& pipeline);

class RunRecord {
 public:
  // Records the start. If the worker dies before `finish`, readers can tell.
  RunRecord(Database& database, const RunIdentity& identity, const RunPlace& place, Worker& worker);

  // Both texts are kept once, whichever runs use them.
  void note_setup(const std::string& id, const std::string& definition, const std::string& config_text);
  void note_expectation(const std::optional<pipeline::Expectation>& expect);
  // The snapshot that a truncate table holds now.
  void note_head(const std::string& hash);
  // A failure is only logged: it would hide the run's own.
  void finish(RunOutcome outcome, const std::string& message) noexcept;

 private:
  Database& database_;
  const RunIdentity& identity_;
};

// For a run that ended before it could open the Audit DB, or tell its pipeline's name. It counts for the pipelines that
// last ran with this config and directory. Creates and migrates nothing, and a failure is only logged.
void record_failed_start(const std::string& url, const std::string& run_id, const RunPlace& place,
                         const std::string& message) noexcept;

}  // namespace filedge::audit
