#include "ingest/discover/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/crash_point.h"
#include "base/file.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"
#include "dest/delivery/names.h"
#include "ingest/discover/partition.h"
#include "ingest/discover/returns.h"
#include "ingest/discover/unfinished.h"
#include "ingest/reconcile.h"
#include "store/store.h"

namespace filedge::ingest {
namespace {

using audit::Arrival;
using pipeline::WriteMode;

constexpr size_t kLeftOutNamed = 5;
// A wave of objects waits for this much, so that small Files share transactions, then takes what else has come.
constexpr size_t kLeastFilesPerWave = 500;
constexpr uint64_t kLeastBytesPerWave = 16 << 20;

bool waits(const audit::Record& record) {
  return record.state == audit::State::kPending || record.state == audit::State::kFailed;
}

}  // namespace

std::string Scan::full_path(const std::string& path) const { return join_path(options_.directory, path); }

// A bucket's listing would hold up the news of a fault in the Destination, and a gate judges files by a fresh one.
bool Scan::may_start_early() const { return !options_.gate && !store::is_remote(options_.directory); }

void Scan::start(std::vector<std::string> own_files) {
  waiting_before_ = intake_.uncommitted_records();
  if (options_.gate) options_.gate->before_listing();
  // Named, because a temporary would be moved from twice if no thread can be started.
  const auto list = [this, own = std::move(own_files)] {
    choice_ = choose_files(options_.directory, pipeline_, own);
    listed_at_ = steady_seconds();
    known_paths_ = {intake_.known_paths(), options_.directory};
    if (may_start_early()) hash_what_has_changed();
  };
  listing_ = std::async(std::launch::async | std::launch::deferred, list);
}

// Whatever `look` learns, it will want these.
void Scan::hash_what_has_changed() {
  std::vector<const ChosenFile*> changed;
  for (const ChosenFile& file : choice_.files) {
    const audit::KnownPath* known = known_paths_.find(storable(file.path));
    if (!known || compare(*known, file.stamp) == Likeness::kNone) changed.push_back(&file);
  }
  sort_for_loading(changed);
  start_hashing(changed);
}

void Scan::sort_for_loading(std::vector<const ChosenFile*>& files) {
  if (pipeline_.write_mode != WriteMode::kTruncate) {
    std::ranges::sort(files, natural_less, &ChosenFile::path);
    // A file that has a past goes before its copies, which have none.
    if (pipeline_.write_mode == WriteMode::kAppend && !known_paths_.empty()) {
      std::ranges::stable_partition(files,
                                    [&](const ChosenFile* file) { return !known_paths_.followed_by(*file).empty(); });
    }
    return;
  }
  std::vector<delivery::Snapshot> snapshots;
  snapshots.reserve(files.size());
  for (const ChosenFile* file : files) snapshots.push_back({file->path, file->stamp.modified_nanos / 1000});
  const std::vector<const ChosenFile*> unsorted = std::exchange(files, {});
  for (const size_t index : delivery::oldest_first(snapshots)) files.push_back(unsorted[index]);
}

void Scan::start_hashing(const std::vector<const ChosenFile*>& files) {
  std::vector<std::string> paths(files.size());
  std::ranges::transform(files, paths.begin(), [&](const ChosenFile* file) { return full_path(file->path); });
  hasher_.add(paths);
}

void Scan::look(const Records& records, const dest::Ledger& ledger, const dest::TableStatus& table) {
  listing_.get();
  is_taken_over_ = table.taken_over;
  if (options_.gate) options_.gate->after_listing();
  note_left_out();
  catch_up_with(records);

  const bool is_remote = store::is_remote(options_.directory);
  std::multimap<int64_t, const ChosenFile*> to_fetch_again;
  for (const ChosenFile& file : choice_.files) {
    ++summary_.files_scanned;
    summary_.bytes_processed += static_cast<int64_t>(file.stamp.size);
    const audit::KnownPath* known = known_paths_.find(storable(file.path));
    const Likeness likeness = known ? compare(*known, file.stamp) : Likeness::kNone;
    if (likeness == Likeness::kNone || !records.all.contains(known->hash)) {
      if (!options_.gate || options_.gate->is_finished(file)) {
        to_hash_.push_back(&file);
      } else if (known) {
        unfinished_hashes_.insert(known->hash);
      }
      continue;
    }
    const auto found = records.uncommitted.find(known->hash);
    const audit::Record* record = found == records.uncommitted.end() ? nullptr : &found->second;
    if (is_remote && record && waits(*record) && !record->is_terminal(pipeline_.retry_cap) &&
        options_.lets_through(*record)) {
      to_fetch_again.emplace(record->position, &file);
    } else if (likeness == Likeness::kDoubtful) {
      to_hash_.push_back(&file);
      doubtful_.emplace(&file, *known);
    } else if (record || pipeline_.write_mode == WriteMode::kTruncate) {
      add_present(known->hash, file);
    }
  }
  sort_for_loading(to_hash_);
  const auto older = std::views::values(to_fetch_again);
  to_hash_.insert(to_hash_.begin(), older.begin(), older.end());
  if (!is_remote) return start_hashing(to_hash_);

  // With an Audit DB that is behind the ledger, the order of the Files can only be told from all of them.
  takes_one_wave_ = pipeline_.write_mode != WriteMode::kAppend && !ledger.empty() &&
                    (known_paths_.empty() || ledger.size() > records.all.size());
  start_downloads();
}

// Since the start, other workers may have loaded some Files, and dead workers' claims have been freed.
void Scan::catch_up_with(const Records& records) {
  std::erase_if(waiting_before_,
                [&](const audit::Record& record) { return !records.uncommitted.contains(record.hash); });
  for (audit::Record& record : waiting_before_) {
    if (record.state == audit::State::kProcessing) record = records.uncommitted.at(record.hash);
  }
}

void Scan::start_downloads() {
  std::vector<uint64_t> sizes(to_hash_.size());
  std::ranges::transform(to_hash_, sizes.begin(), [](const ChosenFile* file) { return file->stamp.size; });
  downloads_.emplace(std::move(sizes), [this](size_t index, const std::function<void(size_t)>& check) {
    return download(*to_hash_[index], check);
  });
}

Hashed Scan::download(const ChosenFile& file, const std::function<void(size_t)>& check) const {
  const std::string url = full_path(file.path);
  if (const auto known = doubtful_.find(&file); known != doubtful_.end()) {
    const bool is_proof = file.stamp.is_proof_at(now_micros());
    store::Fingerprint same{.sha256 = known->second.hash,
                            .stamp = file.stamp,
                            .tag = store::store_of(url).find(url).value_or(store::Version()).tag};
    if (stamp_to_keep(same) == known->second.stamp) {
      same.stamp_is_proof = is_proof;
      return {std::move(same)};
    }
  }
  store::Fingerprint fingerprint = store::fingerprint_file(url, check);
  // Later listings are compared with this one, and a store's answers for one object may give its time differently.
  if (fingerprint.stamp.size == file.stamp.size) fingerprint.stamp = file.stamp;
  return {std::move(fingerprint),
          ManifestFile(url, pipeline_.source_manifest, choice_.with_manifest.contains(file.path))};
}

void Scan::hash_wave(Reconciler& reconciler) {
  for (Present* present : std::exchange(wave_, {})) {
    present->fingerprint.reset();
    present->sidecars.clear();
  }
  const auto rest = std::span(to_hash_).subspan(hashed_count_);
  int64_t bytes_left = 0;
  for (const ChosenFile* file : rest) bytes_left += static_cast<int64_t>(file->stamp.size);
  progress_.start_phase("hashing", std::ssize(rest), bytes_left);

  uint64_t bytes = 0;
  uint64_t room = 0;
  const log::Burst burst;
  for (const ChosenFile* file : rest) {
    throw_if_stop_requested();
    if (holds_back_) break;
    const bool is_enough = wave_.size() >= kLeastFilesPerWave || bytes >= kLeastBytesPerWave;
    if (!takes_one_wave_ && is_enough && (room >= Downloads::kRoom || !downloads_->next_is_ready())) break;
    if (downloads_ || file->stamp.size > kSmallFileBytes) log::flush();
    std::string hash;
    Present* present = hash_next(reconciler, hash);
    if (!present || !downloads_) continue;
    wave_.push_back(present);
    bytes += file->stamp.size;
    if (takes_one_wave_ && (room >= Downloads::kRoom || reconciler.ledger().contains(hash))) {
      present->fingerprint.reset();
    } else {
      room += Downloads::room_for(file->stamp.size);
    }
  }
  progress_.finish_phase();
  crash_point("run.hashed");
}

Present& Scan::add_present(const std::string& hash, ChosenFile file) {
  Present& present = present_[hash];
  present.size = file.stamp.size;
  present.copies.push_back(std::move(file));
  return present;
}

std::vector<std::pair<const ChosenFile*, std::string>> Scan::loaded_files(const dest::Ledger& ledger) const {
  std::vector<std::pair<const ChosenFile*, std::string>> files;
  for (const ChosenFile& file : choice_.files) {
    const audit::KnownPath* known = known_paths_.find(storable(file.path));
    if (known && ledger.contains(known->hash)) files.emplace_back(&file, known->hash);
  }
  return files;
}

void Scan::identify(audit::Sighting& sighting, Reconciler& reconciler) const {
  std::string& hash = sighting.now.hash;
  if (sighting.previous_hash == hash || sighting.path.find('=') == std::string::npos) return;
  std::string in_folders = hash_in_folders(hash, sighting.path);
  if (!reconciler.records().all.contains(in_folders) && !reconciler.ledger().contains(in_folders)) {
    std::vector<std::string> folders = folders_naming_columns(pipeline_.reading, sighting.path);
    if (folders.empty()) return;
    std::string first_path = reconciler.path_of(hash);
    if (first_path.empty() && present_.contains(hash)) first_path = storable(present_.at(hash).copies[0].path);
    if (first_path.empty() || delivery::lies_in(first_path, folders)) {
      sighting.partition = std::move(folders);
      return;
    }
  }
  hash = std::move(in_folders);
}

std::string Scan::followed_by(const ChosenFile& file) {
  std::string hash = known_paths_.followed_by(file);
  if (!hash.empty() || !is_taken_over_) return hash;
  if (!python_hashes_) {
    python_hashes_.emplace();
    for (const audit::Record& record : intake_.committed_records_without_path())
      (*python_hashes_)[record.filename] = record.hash;
  }
  const auto found = python_hashes_->find(storable(file.path));
  return found == python_hashes_->end() ? "" : found->second;
}

Hashed Scan::hash_local(size_t index) {
  store::Fingerprint fingerprint = hasher_.take(
      full_path(to_hash_[index]->path), [&](size_t bytes) { progress_.add_work(static_cast<int64_t>(bytes), 0); });
  if (options_.gate && fingerprint.stamp != to_hash_[index]->stamp)
    throw store::FileChanged("it is being written again");
  return {std::move(fingerprint)};
}

Present* Scan::hash_next(Reconciler& reconciler, std::string& hash) {
  const size_t index = hashed_count_++;
  const ChosenFile& file = *to_hash_[index];
  const std::string path = full_path(file.path);
  audit::Sighting sighting{.path = storable(file.path)};
  if (const audit::KnownPath* known = known_paths_.find(sighting.path)) sighting.previous_hash = known->hash;
  try {
    auto [fingerprint, sidecar] = downloads_ ? downloads_->take() : hash_local(index);
    sighting.now = {fingerprint.sha256, stamp_to_keep(fingerprint)};
    identify(sighting, reconciler);
    hash = sighting.now.hash;
    sighting.byte_count = static_cast<int64_t>(fingerprint.stamp.size);
    sighting.modified_micros = fingerprint.stamp.modified_nanos / 1000;
    if (sighting.previous_hash != hash) {
      sighting.manifest = sidecar ? sidecar->manifest() : ManifestFile(path, pipeline_.source_manifest).manifest();
      sighting.follows = followed_by(file);
      if (sighting.follows.empty())
        sighting.follows = known_paths_.before_rotation(file, fingerprint, pipeline_.reading.format);
      sighting.returns_if_replaced = pipeline_.resend == pipeline::Resend::kReplace;
      const bool is_in_doubt = fingerprint.writers == store::Writers::kSome || !options_.assumes_finished;
      if (!downloads_ && !options_.gate && is_in_doubt) {
        confirm_is_finished(path, file.stamp, listed_at_, fingerprint, sighting.manifest.get());
      }
    }
    if (downloads_) progress_.add_work(sighting.byte_count, 0);
    sightings_.push_back(std::move(sighting));
    Present& present = add_present(hash, {file.path, fingerprint.stamp});
    if (!present.fingerprint && (!downloads_ || fingerprint.copy)) present.fingerprint = std::move(fingerprint);
    if (sidecar) present.sidecars.emplace(file.path, std::move(*sidecar));
    progress_.finish_file(path);
    return &present;
  } catch (const store::FileChanged& change) {
    ++summary_.put_off;
    log::warning("pipeline.scan", fmt::format("{}: put off, because {}.", printable(path), change.what()),
                 {{"path", path}});
  } catch (const FileError& error) {
    note_unreadable(file, error);
  } catch (const store::Withheld& error) {
    note_unreadable(file, error);
  }
  return nullptr;
}

void Scan::note_unreadable(const ChosenFile& file, const Unavailable& error) {
  ++summary_.failed;
  progress_.log_action("advance", {{"path", full_path(file.path)}, {"error", error.what()}}, log::Level::kError,
                       error.what());
  if (!known_paths_.find(storable(file.path))) newly_passed_over_.emplace_back(storable(file.path), error.what());

  // It has no position yet, so once it could be read it would count as newer than those that follow it.
  if (pipeline_.write_mode == WriteMode::kAppend || !has_more()) return;
  const auto following = static_cast<int64_t>(to_hash_.size() - hashed_count_);
  holds_back_ = true;
  hasher_.give_up();
  summary_.put_off += following;
  log::warning("pipeline.scan", fmt::format("put off {} after {}, to keep their order. Make it readable, or remove it.",
                                            count_of(following, "file"), quote(file.path)));
}

void Scan::note_left_out() {
  const std::string directory = quote(options_.directory);
  if (options_.repeats_warnings && !choice_.directory_exists) {
    log::warning("pipeline.scan", "the directory " + directory + " does not exist. Waiting for it.");
  } else if (options_.repeats_warnings && choice_.files.empty() && store::is_remote(options_.directory) &&
             known_paths_.empty() && choice_.left_out.empty()) {
    log::warning("pipeline.scan", "there are no objects in " + directory + ". A file_pattern with ** looks deeper.");
  }
  std::vector<std::string> named;
  size_t count = 0;
  for (const auto& [path, reason] : choice_.left_out) {
    const bool is_new = known_paths_.find(path) == nullptr;
    if (is_new) newly_passed_over_.emplace_back(path, reason);
    if (!is_new && !options_.repeats_warnings) continue;
    if (++count <= kLeftOutNamed) named.push_back(fmt::format("{} ({})", quote(path), reason));
  }
  if (named.empty()) return;
  if (count > named.size()) named.push_back(fmt::format("and {} more", count - named.size()));
  log::warning("pipeline.scan", fmt::format("left out of {}: {}.", directory, join(named, ", ")),
               {{"total", static_cast<int64_t>(count)}});
}

void Scan::report(const audit::Sighting& sighting, Arrival arrival) {
  const std::string path = full_path(sighting.path);
  const auto tell = [&](log::Level level, const char* event, const std::string& news) {
    log::write(level, event, printable(path) + ": " + news, {{"path", path}});
  };
  if (arrival == Arrival::kNewFile) {
    ++summary_.new_files;
    registered_.insert(sighting.now.hash);
  } else if (arrival == Arrival::kDuplicate) {
    ++summary_.duplicates;
    const audit::Record original = intake_.record_of(sighting.now.hash).value_or(audit::Record());
    const bool has_no_rows = original.is_undone() || original.passed_over == audit::PassedOver::kReplaced;
    const std::string remedy =
        fmt::format(" Its rows were taken out; to load them: filedge requeue {} --reload", original.hash.substr(0, 12));
    tell(has_no_rows || original.state == audit::State::kFailed ? log::Level::kWarning : log::Level::kInfo,
         "pipeline.duplicate",
         "a duplicate of " + printable(original.filename) + ", so not loaded again." + (has_no_rows ? remedy : ""));
  } else if (arrival == Arrival::kReturned) {
    tell(log::Level::kInfo, "pipeline.returned",
         "holds bytes that were here before, and takes its turn as the newest File.");
  }
}

void Scan::record_findings(const dest::Ledger& ledger, const dest::KnownFile& head) {
  if (pipeline_.write_mode == WriteMode::kTruncate && !sightings_.empty()) {
    mark_returns(sightings_, present_, intake_.records(), ledger, head);
  }
  progress_.start_phase("registering", std::ssize(sightings_), 0);
  for (size_t first = 0; first < sightings_.size(); first += intake_.most_sightings()) {
    throw_if_stop_requested();
    const auto some =
        std::span(sightings_).subspan(first, std::min(intake_.most_sightings(), sightings_.size() - first));
    const std::vector<Arrival> arrivals = intake_.note_sightings(some);
    const log::Burst burst;
    for (size_t i = 0; i < some.size(); ++i) {
      report(some[i], arrivals[i]);
      progress_.finish_file(full_path(some[i].path));
    }
  }
  sightings_ = {};
  intake_.note_passed_over(std::exchange(newly_passed_over_, {}));

  if (hashed_count_ == to_hash_.size()) {
    add_stand_ins();
    note_gone();
  }
  progress_.finish_phase();
}

// A File that is to be loaded again may have been packed since.
void Scan::add_stand_ins() {
  std::unordered_set<std::string> lacking;
  for (const audit::Record& record : waiting_before_) {
    if (waits(record) && record.generation != 1 && !present_.contains(record.hash)) lacking.insert(record.hash);
  }
  if (lacking.empty()) return;
  std::unordered_map<std::string, std::string> originals;
  for (const audit::Record& record : intake_.duplicates()) {
    if (lacking.contains(record.same_as)) originals[record.hash] = record.same_as;
  }
  for (const ChosenFile& file : choice_.files) {
    const audit::KnownPath* known = originals.empty() ? nullptr : known_paths_.find(storable(file.path));
    const auto original = known ? originals.find(known->hash) : originals.end();
    if (original == originals.end() || present_.contains(original->second)) continue;
    add_present(original->second, file).stand_in = known->hash;
  }
}

void Scan::note_gone() {
  const std::string here = storable(store::canonical_location(options_.directory));
  std::vector<const audit::Record*> gone;
  for (const audit::Record& record : waiting_before_) {
    if (!choice_.directory_exists || !waits(record) || record.passed_over != audit::PassedOver::kNo ||
        record.directory != here)
      continue;
    if (present_.contains(record.hash) || unfinished_hashes_.contains(record.hash)) continue;
    gone.push_back(&record);
    log::warning("pipeline.gone",
                 fmt::format("{} ({}) {}.", printable(record.filename), record.hash.substr(0, 12),
                             record.generation == 1
                                 ? "was changed or removed before it could be loaded"
                                 : "waits to be loaded again, but is no longer in the directory. Put it back"));
  }
  intake_.note_gone(gone);
}

}  // namespace filedge::ingest
