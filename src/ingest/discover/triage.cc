#include "ingest/discover/triage.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "dest/delivery/names.h"

namespace filedge::ingest {
namespace {

using pipeline::WriteMode;

void sort_for_loading(const pipeline::Pipeline& pipeline, Listing& listing, std::vector<const ChosenFile*>& files) {
  if (pipeline.write_mode != WriteMode::kTruncate) {
    std::ranges::sort(files, natural_less, &ChosenFile::path);
    // A file that has a past goes before its copies, which have none.
    if (pipeline.write_mode == WriteMode::kAppend && !listing.known_paths.empty()) {
      std::ranges::stable_partition(
          files, [&](const ChosenFile* file) { return !listing.known_paths.followed_by(*file).empty(); });
    }
    return;
  }
  std::vector<delivery::Snapshot> snapshots;
  snapshots.reserve(files.size());
  for (const ChosenFile* file : files) snapshots.push_back({file->path, file->stamp.modified_nanos / 1000});
  const std::vector<const ChosenFile*> unsorted = std::exchange(files, {});
  for (const size_t index : delivery::oldest_first(snapshots)) files.push_back(unsorted[index]);
}

}  // namespace

std::vector<const ChosenFile*> changed_files(const pipeline::Pipeline& pipeline, Listing& listing) {
  std::vector<const ChosenFile*> changed;
  for (const ChosenFile& file : listing.choice.files) {
    const audit::KnownPath* known = listing.known_paths.find(storable(file.path));
    if (!known || compare(*known, file.stamp) == Likeness::kNone) changed.push_back(&file);
  }
  sort_for_loading(pipeline, listing, changed);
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
    } else if (record || run.pipeline.write_mode == WriteMode::kTruncate) {
      add_present(result.unchanged, known->hash, file);
    }
  }
  sort_for_loading(run.pipeline, listing, result.to_hash);
  const auto older = std::views::values(to_fetch_again);
  result.to_hash.insert(result.to_hash.begin(), older.begin(), older.end());
  return result;
}

}  // namespace filedge::ingest
