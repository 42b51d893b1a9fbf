#include "ingest/load/attempt.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "ingest/discover/partition.h"
#include "ingest/load/describe.h"
#include "ingest/pipeline/redrop.h"
#include "ingest/quarantine/redrop_links.h"

namespace filedge::ingest {
namespace {

constexpr size_t kMostBytesHeld = 24 << 20;

std::string location_of(const ChosenFile& copy, const Job& job, const LoadContext& context) {
  return job.file->archived_at.empty() ? context.full_path(copy.path) : job.file->archived_at;
}

// Of several paths with the same bytes: one with a manifest, and if possible the one that was recorded.
std::pair<const ChosenFile*, ManifestFile> choose_copy(const Job& job, const LoadContext& context) {
  std::vector<const ChosenFile*> copies = job.copies;
  std::ranges::sort(copies, natural_less, &ChosenFile::path);
  std::ranges::stable_partition(copies,
                                [&](const ChosenFile* copy) { return storable(copy->path) == job.record.path; });
  std::optional<std::pair<const ChosenFile*, ManifestFile>> first;
  for (const ChosenFile* copy : copies) {
    const auto downloaded = job.file->sidecars.find(copy->path);
    const ManifestFile sidecar = downloaded != job.file->sidecars.end()
                                     ? downloaded->second
                                     : ManifestFile(location_of(*copy, job, context), context.pipeline.source_manifest);
    if (sidecar.manifest()) return {copy, sidecar};
    if (!first) first.emplace(copy, sidecar);
  }
  return *first;
}

// The object that replaced it may have been registered first, by another worker, and would then count as older.
void confirm_is_latest(const store::Fingerprint& object) {
  const std::string& url = object.copy->path();
  if (const auto now = store::store_of(url).find(url); now && now->tag != object.tag)
    throw store::FileChanged("it was replaced after it was hashed");
}

}  // namespace

void Attempt::run(std::span<Job> jobs) {
  try {
    claim(jobs);
    const log::Burst burst;
    while (load_next_group()) continue;
  } catch (const std::exception& error) {
    turn_.leave(std::current_exception());
    if (!items_.empty()) release_the_rest(error.what());
    throw;
  }
  turn_.leave();
  record_verdicts();
}

void Attempt::claim(std::span<Job> jobs) {
  std::vector<std::pair<const ChosenFile*, ManifestFile>> choices;
  choices.reserve(jobs.size());
  claims_.reserve(jobs.size());
  const bool path_gives_values = std::ranges::any_of(
      context_.pipeline.reading.columns,
      [](const pipeline::Column& column) { return column.comes_from(pipeline::Supplied::From::kPath); });
  for (const Job& job : jobs) {
    const auto& [copy, sidecar] = choices.emplace_back(choose_copy(job, context_));
    claims_.push_back({job.record, storable(copy->path), sidecar.manifest(), path_gives_values});
  }
  context_.worker.claim(claims_);
  for (size_t i = 0; i < jobs.size(); ++i) {
    jobs[i].was_claimed = !claims_[i].token.empty();
    if (!jobs[i].was_claimed) continue;
    auto& [copy, sidecar] = choices[i];
    items_.emplace_back(&jobs[i], &claims_[i], copy, context_.full_path(copy->path), std::move(sidecar));
  }
}

// Each File is read by what those before it in the group have taught, as if they were already in.
bool Attempt::load_next_group() {
  const SharedMemoryState stored = context_.memory.latest();
  SharedMemoryState memory_state = stored;
  std::vector<Item*> group;
  const size_t most_bytes = context_.pipeline.connector.kind->group_scale * kMostBytesHeld;
  size_t held_bytes = 0;
  try {
    for (Item& item : items_) {
      if (item.is_decided) continue;
      throw_if_stop_requested();
      std::optional<size_t> held;
      judge(item, [&] { held = open(item, memory_state); });
      if (item.is_decided) continue;
      if (!held && !group.empty()) break;
      group.push_back(&item);
      memory_state = item.rows->memory_state();
      held_bytes += held.value_or(most_bytes);
      if (held_bytes >= most_bytes) break;
    }
    if (group.empty()) return false;
  } catch (const Outdated&) {
    if (group.empty()) return true;
  }

  log::flush();
  // What an earlier File teaches comes first. Files that teach the same go side by side.
  if (memory_state != stored) turn_.reading->wait_for_those_before(turn_.place);
  const bool is_agreed = memory_state == stored || context_.memory.propose(*memory_state);
  turn_.reading->leave(turn_.place);
  if (turn_.shares_connector || !is_agreed) turn_.line->wait_for_those_before(turn_.place);
  try {
    load_group(group);
  } catch (const Outdated&) {
    log::write(log::Level::kDebug, "pipeline.memory", "reading Files again, by what others have taught meanwhile");
  }
  return true;
}

telemetry::Span& Attempt::span_of(Item& item) const {
  if (item.span) return *item.span;
  item.span = std::make_unique<telemetry::Span>("filedge.file");
  item.span->set("run_id", context_.options.run_id);
  item.span->set("file_hash", item.job->record.hash);
  item.span->set("filename", item.job->record.filename);
  item.span->set("bytes", static_cast<int64_t>(item.job->file->size));
  return *item.span;
}

void Attempt::describe(Item& item) {
  const telemetry::Span::Focus focus(span_of(item));
  context_.progress.log_action("file_start", {{"path", item.path}});
  if (items_.size() == 1) log::flush();  // it may take long, or be what kills its workers
  item.sidecar.check_validity();
  const audit::Record& record = item.job->record;
  const std::string location = location_of(*item.copy, *item.job, context_);
  if (!item.job->file->fingerprint) {
    item.fingerprint = store::fingerprint_file(location);
    const std::string& expected = item.job->file->stand_in.empty() ? record.hash : item.job->file->stand_in;
    if (!is_known_by(expected, item.fingerprint->sha256, item.copy->path))
      throw store::FileChanged("it changed after it was hashed");
  }
  delivery::Delivery file{.hash = record.hash,
                          .generation = record.generation,
                          .position = record.position,
                          .cause = record.cause,
                          .origin = context_.origin,
                          .directory = context_.canonical_directory,
                          .follows = item.job->follows,
                          .later_hash = item.job->later_hash};
  file.origin.filename = record.filename;
  file.origin.path = item.claim->path;
  file.origin.modified_micros = item.copy->stamp.modified_nanos / 1000;
  item.delivered.emplace(context_.pipeline, location,
                         item.fingerprint ? *item.fingerprint : *item.job->file->fingerprint);
  describe_contents(file, *item.delivered, context_.pipeline);
  if (item.sidecar.manifest()) describe_by_manifest(file, *item.sidecar.manifest(), context_.pipeline);
  if (context_.pipeline.overwrites() && pipeline::is_redrop(context_.pipeline, item.path))
    file.mends = original_of_redrop(context_.audit, record);
  item.load = {std::move(file), nullptr, &history_};
}

std::optional<size_t> Attempt::open(Item& item, SharedMemoryState memory_state) {
  item.read_by = memory_state;
  if (!item.load) describe(item);
  const pipeline::Pipeline& pipeline = context_.pipeline;
  const store::Fingerprint& fingerprint = item.delivered->fingerprint();
  if (fingerprint.copy && pipeline.goes_by_age()) confirm_is_latest(fingerprint);
  item.load->rows = &item.rows.emplace(
      FileRows::Sources{pipeline, *item.load, item.job->record, item.path, *item.delivered, item.sidecar,
                        context_.memory, context_.setup, context_.intake, context_.progress},
      std::move(memory_state), reader_threads_);
  const auto starts_with = [&](const delivery::Text& text) {
    return text.size < item.load->origin.text.size &&
           item.rows->answer({delivery::Question::About::kStart, text.sha256, {text}});
  };
  for (const std::string& erasure : context_.erasures.of(item.job->record, starts_with)) item.rows->keep_out(erasure);
  const bool is_large_and_alone = items_.size() == 1 && item.job->file->size > kSmallFileBytes;
  // Of a snapshot the Destination first says whether it is still wanted.
  if (is_large_and_alone || pipeline.takes_snapshots()) return std::nullopt;
  return item.rows->try_to_hold(kMostBytesHeld);
}

// Where several are refused together, fewer are tried, until the one at fault is alone.
void Attempt::load_group(std::vector<Item*> items) {
  const auto split_up = [](const std::exception& error) {
    log::write(log::Level::kDebug, "pipeline.group",
               fmt::format("loading fewer Files together, after: {}", error.what()));
  };
  for (size_t most = items.size(); !items.empty(); std::erase_if(items, std::mem_fn(&Item::is_decided))) {
    const auto some = std::span(items).first(std::min(most, items.size()));
    try {
      if (some.size() == 1) {
        judge(*some[0], [&] { commit(some); });
        most = 2;
        continue;
      }
      most = 2 * commit(some);
    } catch (const dest::Waiting& waiting) {
      put_aside(waiting, some);
    } catch (const DataError& error) {
      split_up(error);
      most = some.size() / 2;
    } catch (const store::FileChanged& change) {
      split_up(change);
      most = some.size() / 2;
    }
  }
}

void Attempt::put_aside(const dest::Waiting& waiting, std::span<Item* const> items) {
  for (Item* item : items) {
    const auto row = waiting.rows.find(item->load->position);
    if (row == waiting.rows.end()) continue;
    const DataError error(
        {.problem = "the change leaves a long value as it was, and no change that has loaded has that value",
         .remedy = "The File waits, and each run tries it again. If the earlier change is not coming, have Debezium "
                   "send the row once more, by an incremental snapshot",
         .row = row->second});
    item->job->was_put_back = item->job->gets_another_try;
    put_back_ += item->job->was_put_back ? 1 : 0;
    decide(*item, item->job->was_put_back ? Kind::kReleased : Kind::kWaiting, error.what());
  }
}

size_t Attempt::commit(std::span<Item* const> items) {
  std::vector<dest::Load> loads;
  loads.reserve(items.size());
  for (const Item* item : items) loads.push_back(*item->load);
  const std::vector<dest::Receipt> receipts = connector_.load(loads);
  for (size_t i = 0; i < receipts.size(); ++i) {
    if (receipts[i].decision.writes_rows()) context_.memory.note_stored(items[i]->rows->memory_state());
  }
  // The next in line can write while these are logged and freed.
  if (items[receipts.size() - 1] == &items_.back()) turn_.leave();
  for (size_t i = 0; i < receipts.size(); ++i) decide(*items[i], receipts[i]);
  return receipts.size();
}

void Attempt::judge(Item& item, const std::function<void()>& step) {
  try {
    step();
  } catch (const DataError& error) {
    // An earlier File may yet settle what this one leaves open.
    turn_.line->wait_for_those_before(turn_.place);
    if (item.read_by->text != context_.memory.latest()->text) throw Outdated();
    decide(item, Kind::kFailed, error.what());
  } catch (const store::FileChanged& change) {
    decide(item, Kind::kGone, change.what());
  } catch (const store::Withheld& refusal) {
    decide(item, Kind::kReleased, refusal.what());
  }
}

}  // namespace filedge::ingest
