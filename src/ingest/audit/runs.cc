#include "ingest/audit/runs.h"

#include <fmt/format.h>

#include <utility>

#include "base/log.h"
#include "base/sha256.h"
#include "base/text.h"
#include "ingest/audit/lateness.h"

namespace filedge::audit {
namespace {

constexpr std::array kOutcomeWords = {"ok", "files_failed", "interrupted", "error", "died"};

PipelineRuns read_runs(const sql::Row& row) {
  PipelineRuns runs{.pipeline = row[0].text(),
                    .place = {row[1].text(), row[2].text(), row[3].text(), row[4].text(), row[5].text()},
                    .setup = row[6].text(),
                    .running_since = row[7].optional_text()};
  if (const auto word = std::ranges::find(kOutcomeWords, row[8].text()); word != kOutcomeWords.end())
    runs.last = {static_cast<RunOutcome>(word - kOutcomeWords.begin()), row[9].text(), row[10].text()};
  return runs;
}

// The second look is for a run that has ended well since the first.
bool has_died(Database& database, const std::string& pipeline, const std::string& worker_id) {
  bool is_dead = false;
  database.read([&](sql::Connection& connection) {
    is_dead =
        Presence(database).is_dead(connection, worker_id) &&
        !connection
             .query("SELECT 1 FROM etl_pipelines WHERE pipeline = $1 AND worker_id = $2 AND running_since IS NOT NULL",
                    {pipeline, worker_id})
             .empty();
  });
  return is_dead;
}

void log_failure(const std::exception& error) {
  log::write(log::Level::kDebug, "audit.run", fmt::format("the run's outcome was not recorded: {}", error.what()));
}

}  // namespace

const char* to_string(RunOutcome outcome) { return kOutcomeWords.at(static_cast<size_t>(outcome)); }

std::vector<PipelineRuns> last_runs(Database& database, const PipelineFilter& pipeline) {
  std::vector<PipelineRuns> found;
  for (const sql::Row& row : database.query_if_current(
           fmt::format(
               "SELECT pipeline, dest_table, write_mode, config_path, directory, working_directory, setup, {}, "
               "outcome, {}, message, worker_id FROM etl_pipelines WHERE pipeline = coalesce($1, pipeline) ORDER BY 1",
               database.time_text("running_since"), database.time_text("finished_at")),
           {pipeline})) {
    PipelineRuns& runs = found.emplace_back(read_runs(row));
    if (runs.running_since && has_died(database, runs.pipeline, row[11].text())) {
      runs.last = {RunOutcome::kDied, *std::exchange(runs.running_since, std::nullopt),
                   "It was killed, or its machine stopped."};
    }
  }
  return found;
}

RunRecord::RunRecord(Database& database, const RunIdentity& identity, const RunPlace& place, Worker& worker)
    : database_(database), identity_(identity) {
  database.write([&](const Writer& writer) {
    writer.sql.execute(
        "INSERT INTO etl_pipelines AS p (pipeline, dest_table, write_mode, config_path, directory, working_directory, "
        "run_id, "
        "worker_id, running_since) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (pipeline) DO UPDATE SET "
        "dest_table = $2, write_mode = $3, config_path = $4, directory = $5, working_directory = $6, run_id = $7, "
        "worker_id = $8, running_since = $9, head_hash = CASE WHEN $3 = 'truncate' THEN p.head_hash END",
        {identity.pipeline, storable(place.dest_table), place.write_mode, storable(place.config_path),
         storable(place.directory), storable(place.working_directory), identity.run_id, worker.announce(writer.sql),
         writer.now});
  });
}

void RunRecord::note_setup(const std::string& id, const std::string& definition, const std::string& config_text) {
  const sql::Row ours = {identity_.pipeline, id};
  if (!database_.query_if_current("SELECT 1 FROM etl_pipelines WHERE pipeline = $1 AND setup = $2", ours).empty())
    return;
  database_.write([&](const Writer& writer) {
    writer.sql.execute("INSERT INTO etl_setups VALUES ($1, $2) ON CONFLICT DO NOTHING", {id, definition});
    writer.sql.execute("INSERT INTO etl_configs VALUES ($1, $2) ON CONFLICT DO NOTHING",
                       {sha256_hex(config_text), config_text});
    writer.sql.execute("UPDATE etl_pipelines SET setup = $2 WHERE pipeline = $1", ours);
  });
}

void RunRecord::note_expectation(const std::optional<pipeline::Expectation>& expect) {
  const sql::Value text = expect ? to_text(*expect) : sql::Value();
  if (!database_
           .query_if_current("SELECT 1 FROM etl_pipelines WHERE pipeline = $1 AND coalesce(expectation, '') = $2",
                             {identity_.pipeline, text.text()})
           .empty()) {
    return;
  }
  database_.write([&](const Writer& writer) {
    writer.sql.execute(
        "UPDATE etl_pipelines SET expectation = $2, expected_since = CASE WHEN expectation IS NULL THEN $3 ELSE "
        "expected_since END WHERE pipeline = $1",
        {identity_.pipeline, text, writer.now});
  });
}

void RunRecord::note_head(const std::string& hash) {
  database_.write([&](const Writer& writer) {
    writer.sql.execute("UPDATE etl_pipelines SET head_hash = nullif($2, ''), head_at = $3 WHERE pipeline = $1",
                       {identity_.pipeline, hash, writer.now});
  });
}

// NOLINTNEXTLINE(bugprone-exception-escape): only if logging fails too
void RunRecord::finish(RunOutcome outcome, const std::string& message) noexcept {
  // The run has just waited for it in vain.
  if (outcome == RunOutcome::kError && database_.is_down()) return;
  try {
    database_.write([&](const Writer& writer) {
      writer.sql.execute(
          "UPDATE etl_pipelines SET outcome = $2, message = $3, finished_at = $4, running_since = CASE WHEN run_id <> "
          "$5 THEN "
          "running_since END, worked_at = CASE WHEN $2 = 'error' THEN worked_at ELSE $4 END WHERE pipeline = $1",
          {identity_.pipeline, to_string(outcome), storable(message), writer.now, identity_.run_id});
    });
  } catch (const std::exception& error) {
    log_failure(error);
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): likewise
void record_failed_start(const std::string& url, const std::string& run_id, const RunPlace& place,
                         const std::string& message) noexcept {
  try {
    Database database(url, sql::Access::kWrite);
    if (!database.open_as_it_is()) return;
    database.write([&](const Writer& writer) {
      writer.sql.execute(
          "UPDATE etl_pipelines SET outcome = 'error', message = $3, finished_at = $4, running_since = NULL WHERE "
          "config_path = $1 AND directory = $2 AND run_id <> $5",
          {storable(place.config_path), storable(place.directory), storable(message), writer.now, run_id});
    });
  } catch (const std::exception& error) {
    log_failure(error);
  }
}

}  // namespace filedge::audit
