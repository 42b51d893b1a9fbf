#include "ingest/attempt.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/retry.h"
#include "base/stop.h"
#include "base/text.h"
#include "cloud/object.h"
#include "ingest/reconcile.h"

namespace filedge::ingest {
namespace {

using Kind = audit::Verdict::Kind;

constexpr size_t kMostBytesHeld = 24 << 20;

// Of several paths with the same bytes: one with a manifest, and if possible the one that was recorded.
std::pair<std::string, Sidecar> choose_path(const Job& job, const Workshop& workshop) {
  std::vector<std::string> paths = job.file->paths;
  std::ranges::sort(paths, natural_less);
  std::ranges::stable_partition(
      paths, [&](const std::string& path) { return storable(base_name(path)) == job.record.filename; });
  std::optional<std::pair<std::string, Sidecar>> first;
  for (const std::string& path : paths) {
    const auto downloaded = job.file->sidecars.find(path);
    const Sidecar sidecar = downloaded != job.file->sidecars.end()
                                ? downloaded->second
                                : Sidecar(join_path(workshop.directory, path), workshop.pipeline.source_manifest);
    if (sidecar.manifest()) return {path, sidecar};
    if (!first) first.emplace(path, sidecar);
  }
  return *first;
}

// The object that replaced it may have been registered first, by another worker, and would then count as older.
void confirm_is_latest(const store::Fingerprint& object) {
  if (store::version_of(object.copy->path()).value_or(object.version) != object.version)
    throw store::FileChanged("it was replaced after it was hashed");
}

}  // namespace

void Attempt::run(std::span<Job> jobs) {
  try {
    claim(jobs);
    load_all();
  } catch (const std::exception& error) {
    if (!has_ended_turn_) turn_.ends.set_exception(std::current_exception());
    if (!items_.empty()) release_the_rest(error.what());
    throw;
  }
  end_turn();
  record_verdicts();
}

void Attempt::end_turn() {
  if (!std::exchange(has_ended_turn_, true)) turn_.ends.set_value();
}

void Attempt::claim(std::span<Job> jobs) {
  std::vector<std::pair<std::string, Sidecar>> choices;
  choices.reserve(jobs.size());
  claims_.reserve(jobs.size());
  for (const Job& job : jobs) {
    const auto& [path, sidecar] = choices.emplace_back(choose_path(job, workshop_));
    claims_.push_back({job.record, storable(path), sidecar.manifest()});
  }
  workshop_.worker.claim(claims_);
  for (size_t i = 0; i < jobs.size(); ++i) {
    jobs[i].was_claimed = !claims_[i].token.empty();
    if (!jobs[i].was_claimed) continue;
    items_.emplace_back(&jobs[i], &claims_[i], join_path(workshop_.directory, choices[i].first),
                        std::move(choices[i].second));
  }
}

void Attempt::load_all() {
  std::vector<Item*> group;
  size_t held_bytes = 0;
  const log::Burst burst;
  const auto flush = [&] {
    log::flush();
    if (turn_.begins.valid()) turn_.begins.get();
    load_together(group);
    group.clear();
    held_bytes = 0;
  };

  for (Item& item : items_) {
    throw_if_stop_requested();
    workshop_.progress.log_action("file_start", {{"path", item.path}});
    if (items_.size() == 1) log::flush();  // it may take long, or be what kills its workers
    std::optional<size_t> held;
    judge(item, [&] { held = open(item); });
    if (item.is_decided) continue;
    if (!held) flush();
    group.push_back(&item);
    held_bytes += held.value_or(kMostBytesHeld);
    if (held_bytes >= kMostBytesHeld) flush();
  }
  flush();
}

std::optional<size_t> Attempt::open(Item& item) {
  item.sidecar.check_validity();
  const Present& file = *item.job->file;
  if (!file.fingerprint) {
    item.fingerprint = store::fingerprint_file(item.path);
    if (item.fingerprint->sha256 != item.job->record.hash) throw store::FileChanged("it changed after it was hashed");
  }
  const pipeline::Pipeline& pipeline = workshop_.pipeline;
  const store::Fingerprint& fingerprint = file.fingerprint ? *file.fingerprint : *item.fingerprint;
  if (fingerprint.copy && pipeline.write_mode == pipeline::WriteMode::kTruncate) confirm_is_latest(fingerprint);
  item.rows.emplace(pipeline, item.path, item.job->record.filename, fingerprint, item.sidecar, workshop_.progress,
                    reader_threads_);
  // Under truncate the Destination first says whether the File is still wanted.
  if (file.size > kSmallFileBytes || pipeline.write_mode == pipeline::WriteMode::kTruncate) return std::nullopt;
  return item.rows->try_to_hold(kMostBytesHeld);
}

void Attempt::load_together(std::span<Item* const> items) {
  const auto load = [&](std::span<Item* const> some) {
    std::vector<dest::Load> loads;
    for (Item* item : some) {
      const audit::Record& record = item->job->record;
      loads.push_back({record.hash, record.filename, record.generation, record.position, &*item->rows});
    }
    const auto receipts =
        with_retries(workshop_.pipeline.outage_timeout_seconds, [&] { return connector_.load(loads); });
    // The next in line can write while these are logged and freed.
    if (some.back() == &items_.back()) end_turn();
    for (size_t i = 0; i < some.size(); ++i) decide(*some[i], receipts[i]);
  };

  const auto split_up = [](const std::exception& error) {
    log::write(log::Level::kDebug, "pipeline.group", fmt::format("loading each File alone, after: {}", error.what()));
  };
  if (items.size() > 1) {
    try {
      return load(items);
    } catch (const DataError& error) {
      split_up(error);
    } catch (const store::FileChanged& change) {
      split_up(change);
    }
  }
  for (size_t i = 0; i < items.size(); ++i) judge(*items[i], [&] { load(items.subspan(i, 1)); });
}

void Attempt::judge(Item& item, const std::function<void()>& step) {
  try {
    step();
  } catch (const DataError& error) {
    decide(item, Kind::kFailed, error.what());
  } catch (const store::FileChanged& change) {
    decide(item, Kind::kGone, change.what());
  } catch (const cloud::Withheld& refusal) {
    decide(item, Kind::kReleased, refusal.what());
  }
}

void Attempt::decide(Item& item, const dest::Receipt& receipt) {
  if (receipt.entry.superseded)
    return decide(item, Kind::kSuperseded, "a later File is already in the table", receipt.entry);
  decide(item, receipt.written ? Kind::kCommitted : Kind::kAlreadyLoaded, count_of(receipt.entry.row_count, "row"),
         receipt.entry);
}

void Attempt::decide(Item& item, Kind kind, std::string detail, const dest::LedgerEntry& entry) {
  item.is_decided = true;
  item.rows.reset();

  Progress& progress = workshop_.progress;
  log::Fields fields = {{"path", item.path}, {"rows", kind == Kind::kCommitted ? entry.row_count : 0}};
  const std::string name = printable(item.path);
  if (kind == Kind::kFailed) {
    fields.push_back({"error", detail});
    progress.log_action("file_finish", fields, log::Level::kError, name + ": " + printable(detail));
  } else if (kind == Kind::kGone) {
    progress.log_action("file_finish", fields, log::Level::kWarning, name + ": put off, because " + detail + ".");
  } else if (kind == Kind::kReleased) {
    progress.log_action("file_finish", fields, log::Level::kWarning, detail);
  } else if (kind == Kind::kSuperseded) {
    progress.log_action("file_finish", fields, log::Level::kWarning, name + ": superseded; " + detail + ".");
  } else {
    progress.log_action("file_finish", fields);
  }
  progress.finish_file(item.path);
  verdicts_.push_back({item.claim, kind, std::move(detail), outcome_of(entry, item.job->record, workshop_.pipeline)});
}

void Attempt::record_verdicts() {
  const std::vector<bool> held = workshop_.worker.finish(verdicts_);
  const std::scoped_lock lock(workshop_.summary_mutex);
  Summary& summary = workshop_.summary;
  for (size_t i = 0; i < verdicts_.size(); ++i) {
    const audit::Verdict& verdict = verdicts_[i];
    if (!held[i]) {
      log::warning("pipeline.claim",
                   printable(verdict.claim->path) + ": another worker took over its claim; no row is written twice.");
    }
    if (!held[i] && verdict.kind != Kind::kCommitted) continue;
    if (verdict.claim->record.state == audit::State::kFailed && verdict.kind != Kind::kReleased) ++summary.retried;
    switch (verdict.kind) {
      case Kind::kCommitted:
        summary.rows_committed += verdict.outcome.row_count;
        summary.quarantined_rows += verdict.outcome.quarantined_count;
        ++summary.committed;
        break;
      case Kind::kAlreadyLoaded: ++summary.already_loaded, ++summary.committed; break;
      case Kind::kSuperseded: ++summary.superseded; break;
      case Kind::kFailed: ++summary.failed; break;
      case Kind::kReleased:
      case Kind::kGone: ++summary.put_off; break;
    }
  }
}

void Attempt::release_the_rest(const std::string& reason) {
  for (Item& item : items_) {
    if (!item.is_decided) verdicts_.push_back({item.claim, Kind::kReleased, reason});
  }
  try {
    record_verdicts();
  } catch (const std::exception& error) {
    log::warning("pipeline.claim", fmt::format("the next run will free this run's claims: {}", error.what()));
  }
}

}  // namespace filedge::ingest
