#include "ingest/discover/triage.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "dest/delivery/names.h"
#include "format/manifest/remote_file.h"
#include "ingest/pipeline/file_names.h"

namespace filedge::ingest {
namespace {

using pipeline::WriteMode;

// A backlog from SFTP lands all at once, and its manifests have the times that it had on the server.
int64_t written_at(const RunContext& run, const ChosenFile& file) {
  const ManifestFile sidecar(run.full_path(file.path), pipeline::ManifestPolicy::kOptional);
  const auto time = sidecar.manifest() ? manifest::modified_on_server(*sidecar.manifest()) : std::nullopt;
  return time.value_or(file.stamp.modified_nanos / 1000);
}

std::vector<delivery::Snapshot> snapshots_of(const RunContext& run, const Listing& listing,
                                             std::vector<const ChosenFile*>& files) {
  std::ranges::sort(files, natural_less, &ChosenFile::path);
  std::vector<delivery::Snapshot> snapshots;
  snapshots.reserve(files.size());
  std::map<std::string_view, int64_t> latest;  // by plain path: a later version is never the older
  for (const ChosenFile* file : files) {
    const bool may_have_manifest =
        files.size() > 1 && (!run.is_in_bucket() || listing.choice.with_manifest.contains(file->path));
    const int64_t time = may_have_manifest ? written_at(run, *file) : file->stamp.modified_nanos / 1000;
    int64_t& so_far = latest.try_emplace(pipeline::without_version(file->path), time).first->second;
    snapshots.push_back({file->path, so_far = std::max(so_far, time)});
  }
  return snapshots;
}

void sort_for_loading(const RunContext& run, Listing& listing, std::vector<const ChosenFile*>& files) {
  const pipeline::Pipeline& pipeline = run.pipeline;
  if (!pipeline.goes_by_age()) {
    std::ranges::sort(files, natural_less, &ChosenFile::path);
    // A file that has a past goes before its copies, which have none.
    if (pipeline.write_mode == WriteMode::kAppend && !listing.known_paths.empty()) {
      std::ranges::stable_partition(
          files, [&](const ChosenFile* file) { return !listing.known_paths.followed_by(*file).empty(); });
    }
    return;
  }
  const std::vector<delivery::Snapshot> snapshots = snapshots_of(run, listing, files);
  const std::vector<const ChosenFile*> unsorted = std::exchange(files, {});
  for (const size_t index : delivery::oldest_first(snapshots)) files.push_back(unsorted[index]);
}

}  // namespace

std::vector<const ChosenFile*> changed_files(const RunContext& run, Listing& listing) {
  std::vector<const ChosenFile*> changed;
  for (const ChosenFile& file : listing.choice.files) {
    const audit::KnownPath* known = listing.known_paths.find(storable(file.path));
    if (!known || compare(*known, file.stamp) == Likeness::kNone) changed.push_back(&file);
  }
  sort_for_loading(run, listing, changed);
  return changed;
}

Triage triage(const RunContext& run, Listing& listing, const Records& records) {
  const bool is_in_bucket = run.is_in_bucket();
  Triage result;
  std::multimap<int64_t, const ChosenFile*> to_fetch_again;
  for (const ChosenFile& file : listing.choice.files) {
    const audit::KnownPath* known = listing.known_paths.find(storable(file.path));
    const Likeness likeness = known ? compare(*known, file.stamp) : Likeness::kNone;
    if (likeness == Likeness::kNone || !records.all.contains(known->hash)) {
      if (!run.options.gate || run.options.gate->is_finished(file)) {
        result.to_hash.push_back(&file);
      } else if (known) {
        result.unfinished_hashes.insert(known->hash);
      }
      continue;
    }
    const auto found = records.uncommitted.find(known->hash);
    const audit::Record* record = found == records.uncommitted.end() ? nullptr : &found->second;
    if (is_in_bucket && record && waits(*record) && !record->is_terminal(run.pipeline.retry_cap) &&
        run.options.lets_through(*record)) {
      to_fetch_again.emplace(record->position, &file);
    } else if (likeness == Likeness::kDoubtful) {
      result.to_hash.push_back(&file);
      result.doubtful.emplace(&file, *known);
    } else if (record || run.pipeline.goes_by_age()) {
      add_present(result.unchanged, known->hash, file);
    }
  }
  sort_for_loading(run, listing, result.to_hash);
  const auto older = std::views::values(to_fetch_again);
  result.to_hash.insert(result.to_hash.begin(), older.begin(), older.end());
  return result;
}

}  // namespace filedge::ingest
