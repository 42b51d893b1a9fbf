#include "ingest/discover/waves.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/crash_point.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/time.h"
#include "ingest/discover/partition.h"
#include "ingest/discover/unfinished.h"

namespace filedge::ingest {
namespace {

// A wave of objects waits for this much, so that small Files share transactions, then takes what else has come.
constexpr size_t kLeastFilesPerWave = 500;
constexpr uint64_t kLeastBytesPerWave = 16 << 20;

}  // namespace

void start_hashing(const RunContext& run, const std::vector<const ChosenFile*>& files, store::Hasher& hasher) {
  std::vector<std::string> paths(files.size());
  std::ranges::transform(files, paths.begin(), [&](const ChosenFile* file) { return run.full_path(file->path); });
  hasher.add(paths);
}

Waves::Waves(const RunContext& run, Listing& listing, const Triage& triage, Reconciler& reconciler,
             store::Hasher& hasher)
    : run_(run), listing_(listing), triage_(triage), reconciler_(reconciler), hasher_(hasher) {
  if (!run.is_in_bucket()) {
    start_hashing(run, triage.to_hash, hasher);
    return;
  }
  // With an Audit DB that is behind the ledger, the order of the Files can only be told from all of them.
  const size_t loaded = reconciler.ledger().size();
  takes_one_wave_ = dest::is_ordered(run.pipeline.write_mode) && loaded > 0 &&
                    (listing.known_paths.empty() || loaded > reconciler.records().all.size());
  std::vector<uint64_t> sizes(triage.to_hash.size());
  std::ranges::transform(triage.to_hash, sizes.begin(), [](const ChosenFile* file) { return file->stamp.size; });
  downloads_.emplace(std::move(sizes), [this](size_t index, const std::function<void(size_t)>& check) {
    return download(*triage_.to_hash[index], check);
  });
}

Hashed Waves::download(const ChosenFile& file, const std::function<void(size_t)>& check) const {
  const std::string url = run_.full_path(file.path);
  if (const auto known = triage_.doubtful.find(&file); known != triage_.doubtful.end()) {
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
          ManifestFile(url, run_.pipeline.source_manifest, listing_.choice.with_manifest.contains(file.path))};
}

Wave Waves::next(PresentFiles& files) {
  Wave wave;
  for (Present* present : std::exchange(objects_, {})) {
    present->fingerprint.reset();
    present->sidecars.clear();
  }
  const auto rest = std::span(triage_.to_hash).subspan(hashed_count_);
  int64_t bytes_left = 0;
  for (const ChosenFile* file : rest) bytes_left += static_cast<int64_t>(file->stamp.size);
  run_.progress.start_phase("hashing", std::ssize(rest), bytes_left);

  uint64_t bytes = 0;
  uint64_t room = 0;
  const log::Burst burst;
  for (const ChosenFile* file : rest) {
    throw_if_stop_requested();
    if (holds_back_) break;
    const bool is_enough = objects_.size() >= kLeastFilesPerWave || bytes >= kLeastBytesPerWave;
    if (!takes_one_wave_ && is_enough && (room >= Downloads::kRoom || !downloads_->next_is_ready())) break;
    if (downloads_ || file->stamp.size > kSmallFileBytes) log::flush();
    Present* present = hash_next(files, wave);
    if (!present || !downloads_) continue;
    objects_.push_back(present);
    bytes += file->stamp.size;
    if (takes_one_wave_ &&
        (room >= Downloads::kRoom || reconciler_.ledger().contains(wave.sightings.back().now.hash))) {
      present->fingerprint.reset();
    } else {
      room += Downloads::room_for(file->stamp.size);
    }
  }
  run_.progress.finish_phase();
  crash_point("run.hashed");
  return wave;
}

Hashed Waves::hash_local(const ChosenFile& file) {
  store::Fingerprint fingerprint = hasher_.take(
      run_.full_path(file.path), [&](size_t bytes) { run_.progress.add_work(static_cast<int64_t>(bytes), 0); });
  if (run_.options.gate && fingerprint.stamp != file.stamp) throw store::FileChanged("it is being written again");
  return {std::move(fingerprint)};
}

Present* Waves::hash_next(PresentFiles& files, Wave& wave) {
  const ChosenFile& file = *triage_.to_hash[hashed_count_++];
  const std::string path = run_.full_path(file.path);
  audit::Sighting sighting{.path = storable(file.path)};
  if (const audit::KnownPath* known = listing_.known_paths.find(sighting.path)) {
    sighting.previous_hash = known->hash;
    sighting.is_written_again = run_.pipeline.expect && is_written_since(*known, file.stamp);
  }
  try {
    auto [fingerprint, sidecar] = downloads_ ? downloads_->take() : hash_local(file);
    sighting.now = {fingerprint.sha256, stamp_to_keep(fingerprint)};
    identify(sighting, files);
    const std::string hash = sighting.now.hash;
    sighting.byte_count = static_cast<int64_t>(fingerprint.stamp.size);
    sighting.modified_micros = fingerprint.stamp.modified_nanos / 1000;
    if (sighting.previous_hash != hash) {
      sighting.manifest = sidecar ? sidecar->manifest() : ManifestFile(path, run_.pipeline.source_manifest).manifest();
      sighting.follows = listing_.known_paths.followed_by(file);
      if (sighting.follows.empty())
        sighting.follows = listing_.known_paths.before_rotation(file, fingerprint, run_.pipeline.reading.format);
      sighting.returns_if_replaced = run_.pipeline.resend == pipeline::Resend::kReplace;
      const bool is_in_doubt = fingerprint.writers == store::Writers::kSome || !run_.options.assumes_finished;
      if (!downloads_ && !run_.options.gate && is_in_doubt) {
        confirm_is_finished(path, file.stamp, listing_.listed_at, fingerprint, sighting.manifest.get());
      }
    }
    if (downloads_) run_.progress.add_work(sighting.byte_count, 0);
    wave.sightings.push_back(std::move(sighting));
    Present& present = add_present(files, hash, {file.path, fingerprint.stamp});
    if (!present.fingerprint && (!downloads_ || fingerprint.copy)) present.fingerprint = std::move(fingerprint);
    if (sidecar) present.sidecars.emplace(file.path, std::move(*sidecar));
    run_.progress.finish_file(path);
    return &present;
  } catch (const store::FileChanged& change) {
    ++run_.summary.put_off;
    log::warning("pipeline.scan", fmt::format("{}: put off, because {}.", printable(path), change.what()),
                 {{"path", path}});
  } catch (const FileError& error) {
    note_unreadable(file, error, wave);
  } catch (const store::Withheld& error) {
    note_unreadable(file, error, wave);
  }
  return nullptr;
}

void Waves::note_unreadable(const ChosenFile& file, const Unavailable& error, Wave& wave) {
  ++run_.summary.failed;
  run_.progress.log_action("advance", {{"path", run_.full_path(file.path)}, {"error", error.what()}},
                           log::Level::kError, error.what());
  if (!listing_.known_paths.find(storable(file.path))) wave.passed_over.emplace_back(storable(file.path), error.what());

  // It has no position yet, so once it could be read it would count as newer than those that follow it.
  if (!dest::is_ordered(run_.pipeline.write_mode) || !has_more()) return;
  const auto following = static_cast<int64_t>(triage_.to_hash.size() - hashed_count_);
  holds_back_ = true;
  hasher_.give_up();
  run_.summary.put_off += following;
  log::warning("pipeline.scan", fmt::format("put off {} after {}, to keep their order. Make it readable, or remove it.",
                                            count_of(following, "file"), quote(file.path)));
}

void Waves::identify(audit::Sighting& sighting, const PresentFiles& present) const {
  std::string& hash = sighting.now.hash;
  const std::string& path = sighting.path;
  if (sighting.previous_hash == hash) return;
  delivery::Partition partition = partition_of(run_.pipeline.reading, path);
  if (partition.empty() && !sighting.previous_hash && path.find('=') == std::string::npos) return;
  const auto is_known = [&](const std::string& candidate) {
    return reconciler_.records().all.contains(candidate) || reconciler_.ledger().contains(candidate);
  };
  const std::string in_folders = hash_in_folders(hash, path);
  const std::string in_path = hash_in_path(hash, path);
  if (is_known(in_path)) {
    hash = in_path;
    return;
  }
  if (is_known(in_folders)) hash = in_folders;
  if (partition.empty()) return;

  std::string first_path = reconciler_.path_of(hash, /*accepts_bare_name=*/partition.folders.empty());
  if (first_path.empty() && present.contains(hash)) first_path = storable(present.at(hash).copies[0].path);
  // A path that gives no value has no claim on these bytes, unless they have loaded from there.
  if (first_path.empty() || partition.holds(first_path) ||
      (reconciler_.ledger().contains(hash) && partition.may_hold(first_path))) {
    sighting.partition = std::move(partition);
  } else {
    hash = partition.values.empty() ? in_folders : in_path;
  }
}

}  // namespace filedge::ingest
