#include "ingest/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/allocator.h"
#include "base/file.h"
#include "base/retry.h"
#include "base/sql/sqlite.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/delivery/names.h"
#include "format/excel/excel.h"
#include "ingest/audit/failures.h"
#include "ingest/discover/partition.h"
#include "ingest/load/describe.h"
#include "ingest/load/schedule.h"
#include "ingest/reconcile.h"
#include "ingest/safeguards.h"
#include "ingest/takeover/catch_up.h"
#include "store/store.h"

namespace filedge::ingest {
namespace {

std::unique_ptr<dest::Connector> checked_connector(const pipeline::Pipeline& pipeline) {
  rows::check_reading(pipeline.reading);
  check_safeguards(pipeline);
  return dest::make_connector(pipeline, sql::Access::kCreate);
}

// The leftovers are what other workers held during the waves, and have since dropped.
enum class Round { kWave, kLeftovers };

// The path that has brought earlier bytes back.
const ChosenFile* newest_of(const std::vector<const ChosenFile*>& copies) {
  std::vector<delivery::Snapshot> snapshots;
  snapshots.reserve(copies.size());
  for (const ChosenFile* copy : copies) snapshots.push_back({copy->path, copy->stamp.modified_nanos / 1000});
  return copies[delivery::oldest_first(snapshots).back()];
}

class Run {
 public:
  Run(const pipeline::Pipeline& pipeline, const RunOptions& options)
      : pipeline_(pipeline),
        options_(options),
        summary_{.run_id = options.run_id, .started_at = now_micros()},
        identity_{pipeline.name, options.run_id, storable(options.directory),
                  storable(store::canonical_location(options.directory))},
        connector_(checked_connector(pipeline)),
        audit_(options.audit_url, sql::Access::kCreate, pipeline.outage_timeout_seconds),
        progress_(options.shows_progress_bar) {}

  Summary execute() {
    tune_allocator_for_rows();
    store::set_outage_patience(pipeline_.outage_timeout_seconds);
    // A watcher waits for it. For a run it is most likely a typing error, or a disk that is not mounted.
    if (!options_.gate && !store::is_remote(options_.directory) && !path_exists(options_.directory)) {
      throw ConfigError(
          fmt::format("the directory {} does not exist. Correct --dir, or create it.", quote(options_.directory)));
    }
    audit_.open();
    audit::Worker worker(audit_, identity_, pipeline_.retry_cap, pipeline_.stale_timeout_minutes * 60);
    try {
      scan_and_load(worker);
    } catch (const sql::Busy& busy) {
      // If no worker of ours is about, nobody is going to load what is left, and someone must hear of it.
      if (!worker.has_company()) throw;
      // Whatever the scan has not reached is put off too, and whoever reads the summary must come back for it.
      summary_.put_off = std::max<int64_t>(summary_.put_off, 1);
      log::warning("pipeline.put_off", fmt::format("{} Another worker is busy, so the rest is put off.", busy.what()));
    }
    summary_.finished_at = now_micros();
    return summary_;
  }

 private:
  void scan_and_load(audit::Worker& worker) {
    audit::Intake intake(audit_, identity_);
    Scan scan(pipeline_, options_, intake, progress_, summary_);
    if (scan.may_start_early()) scan.start(own_files(pipeline_, options_.audit_url));
    refuse_if_table_is_lost();
    const dest::TableStatus table =
        with_retries(pipeline_.outage_timeout_seconds, [&] { return connector_->prepare(); });
    intake.set_position_floor(table.head_position);
    Reconciler reconciler(pipeline_, audit_, intake, *connector_, table, summary_);
    std::optional<Memory> memory(std::in_place, pipeline_, *connector_);
    reclaim(worker);
    if (!scan.may_start_early()) scan.start(own_files(pipeline_, options_.audit_url));
    reconciler.compare();
    scan.look(reconciler.records(), reconciler.ledger(), table);
    if (pipeline_.reading.format == &format::kExcel) {
      std::vector<std::string> hashes;
      for (const auto& [file, hash] : scan.loaded_files(reconciler.ledger())) hashes.push_back(hash);
      reconciler.refuse_if_name_is_shared(hashes);
    }
    if (memory->is_blank() && catch_up(scan, reconciler.ledger())) memory.emplace(pipeline_, *connector_);

    LoadContext context{
        pipeline_, options_.directory, identity_.directory, origin_of(pipeline_), worker, intake, *memory, progress_,
        summary_};
    const int64_t workers = choose_worker_count(pipeline_, options_.workers);
    const auto load = [&](Round round) {
      reclaim(worker);
      std::vector<Job> jobs = jobs_for(reconciler.settle(), scan, intake, round);
      if (jobs.empty() && round == Round::kLeftovers) return;
      int64_t bytes = 0;
      for (const Job& job : jobs) bytes += static_cast<int64_t>(job.file->size);
      progress_.start_phase("loading", std::ssize(jobs), bytes);
      load_jobs(context, *connector_, jobs, workers);
      progress_.finish_phase();
      for (const Job& job : jobs) {
        if (job.was_claimed) attempted_.insert(job.record.id);
      }
    };
    const dest::KnownFile head = reconciler.head();
    do {
      scan.hash_wave(reconciler);
      reconciler.adopt_present(scan.present());
      scan.record_findings(reconciler.ledger(), head);
      load(Round::kWave);
    } while (scan.has_more());
    load(Round::kLeftovers);
    audit::settle_mended_files(audit_, identity_, pipeline_.retry_cap,
                               [&](const audit::Record& failed) { return reconciler.has_rows_from_before(failed); });
  }

  // Returns whether there was anything to learn from.
  bool catch_up(const Scan& scan, const dest::Ledger& ledger) {
    auto loaded = scan.loaded_files(ledger);
    if (loaded.empty()) return false;
    const dest::Facts facts = learn_from(std::move(loaded), ledger, pipeline_, options_.directory, identity_.directory);
    with_retries(pipeline_.outage_timeout_seconds, [&] { connector_->add_facts(facts); });
    return true;
  }

  // Creating the table would clear its ledger, and it may only have been renamed for a while.
  void refuse_if_table_is_lost() {
    const auto exists = [&] {
      return with_retries(pipeline_.outage_timeout_seconds, [&] { return connector_->check(); });
    };
    if (exists()) return;
    const auto missing = missing_from({}, audit_.records("pipeline = $1", {pipeline_.name}));
    // Another worker may have created and filled it just now.
    if (!missing.empty() && !exists()) refuse_if_missing(missing, pipeline_, audit_);
  }

  void reclaim(audit::Worker& worker) {
    for (const audit::Record& record : worker.reclaim()) {
      ++summary_.reclaimed;
      if (record.state != audit::State::kFailed) continue;
      ++summary_.failed;
      attempted_.insert(record.id);
      log::error("pipeline.reclaim", fmt::format("{}: {} workers died while loading it, so it is FAILED.",
                                                 printable(record.filename), record.death_count));
    }
  }

  std::vector<Job> jobs_for(std::vector<audit::Record> waiting, const Scan& scan, audit::Intake& intake, Round round) {
    const PresentFiles& present = scan.present();
    std::vector<Job> jobs;
    for (audit::Record& record : waiting) {
      const auto file = present.find(record.hash);
      if (file == present.end() || attempted_.contains(record.id)) continue;
      if (round == Round::kLeftovers && record.state != audit::State::kPending) continue;
      if (record.is_terminal(pipeline_.retry_cap)) {
        summary_.skipped += record.is_settled() ? 0 : 1;
        attempted_.insert(record.id);
      } else if (options_.lets_through(record)) {
        Job job{
            .file = &file->second, .follows = intake.followed_by(record), .is_new = scan.has_registered(record.hash)};
        const std::vector<std::string> partition = folders_naming_columns(pipeline_.reading, record.path);
        for (const ChosenFile& copy : file->second.copies) {
          if (delivery::lies_in(storable(copy.path), partition)) job.copies.push_back(&copy);
        }
        if (job.copies.empty()) continue;
        const bool is_back = record.cause == delivery::Cause::kRepeated || record.cause == delivery::Cause::kReturned;
        if (is_back) job.copies = {newest_of(job.copies)};
        if (pipeline_.write_mode == pipeline::WriteMode::kTruncate)
          job.later_hash = scan.known_paths().latest_after(is_back ? storable(job.copies[0]->path) : record.path);
        job.record = std::move(record);
        jobs.push_back(std::move(job));
      }
    }
    return jobs;
  }

  const pipeline::Pipeline& pipeline_;
  const RunOptions& options_;
  Summary summary_;
  audit::RunIdentity identity_;
  std::unique_ptr<dest::Connector> connector_;
  audit::Database audit_;
  Progress progress_;
  std::unordered_set<int64_t> attempted_;  // a File gets one attempt per run
};

}  // namespace

Summary run(const pipeline::Pipeline& pipeline, const RunOptions& options) { return Run(pipeline, options).execute(); }

std::vector<std::string> own_files(const pipeline::Pipeline& pipeline, const std::string& audit_url) {
  const auto local_file = pipeline.connector.kind->local_file;
  std::vector<std::string> paths;
  for (const auto& path : {std::optional(pipeline.file), sql::sqlite_path(audit_url),
                           local_file ? std::optional(local_file(pipeline.connector)) : std::nullopt}) {
    if (path && !path->starts_with("/dev/")) paths.push_back(canonical_path(*path));
  }
  return paths;
}

}  // namespace filedge::ingest
