#include "ingest/discover/returns.h"

#include <utility>

#include "base/file.h"
#include "dest/delivery/names.h"
#include "ingest/pipeline/file_names.h"

namespace filedge::ingest {
namespace {

using audit::Record;
using audit::Sighting;

void mark_paths_gone_back(std::span<Sighting> sightings, const PresentFiles& present,
                          const std::vector<Record>& records, const dest::KnownFile& head) {
  // Python Filedge kept no paths, so there the latest record of a name says what it held.
  std::unordered_map<std::string, const Record*> latest_by_name;
  std::unordered_map<std::string, int64_t> generations;
  for (const Record& record : records) {
    generations[record.hash] = record.generation;
    if (!record.directory.empty()) continue;
    const Record*& latest = latest_by_name[record.filename];
    if (!latest || latest->position < record.position) latest = &record;
  }
  std::unordered_map<std::string_view, std::string> latest_versions;  // of this scan, by plain path
  for (Sighting& sighting : sightings) {
    const std::string& hash = sighting.now.hash;
    const std::string name = base_name(sighting.path);

    // What the path held before. By name alone that is a guess, and a wrong one if those bytes are still here.
    std::string before = sighting.previous_hash.value_or("");
    const std::string version_before = std::exchange(latest_versions[pipeline::without_version(sighting.path)], hash);
    if (before.empty() && pipeline::version_of(sighting.path) > 1)
      before = version_before.empty() ? sighting.follows : version_before;
    const auto guess = [&](const std::string& candidate) { before = present.contains(candidate) ? "" : candidate; };
    if (sighting.ledger_generation > generations[hash]) {
      // The Audit DB is behind the ledger, so its paths are out of date too.
      guess(head.origin.filename == name ? head.hash : "");
    } else if (const Record* latest = latest_by_name[name]; latest && !sighting.previous_hash) {
      guess(latest->hash);
    }
    sighting.may_have_returned = !before.empty() && before != hash;
  }
}

void mark_repeats(std::span<Sighting> sightings, const std::vector<Record>& records, const dest::Ledger& ledger,
                  const dest::KnownFile& head, const std::optional<std::set<std::string>>& current) {
  // The snapshot that the table would end with, but for the sightings still to come.
  std::string latest_hash = head.hash;
  delivery::Snapshot latest{head.origin.path.empty() ? head.origin.filename : head.origin.path,
                            head.origin.modified_micros};
  int64_t latest_position = head.entry.position;
  std::unordered_map<std::string, std::string> first_paths;  // by hash
  for (const Record& record : records) {
    first_paths[record.hash] = record.path;
    const bool is_on_its_way = record.state == audit::State::kPending || record.state == audit::State::kProcessing;
    if (!is_on_its_way || record.is_gone() || record.position <= latest_position) continue;
    latest_hash = record.hash;
    latest = {record.path};
    latest_position = record.position;
  }
  bool is_latest_of_this_scan = false;
  for (Sighting& sighting : sightings) {
    const std::string& hash = sighting.now.hash;
    const delivery::Snapshot seen{sighting.path, sighting.modified_micros};
    const auto [first, is_first] = first_paths.try_emplace(hash, sighting.path);
    if (is_first ? ledger.contains(hash) : sighting.previous_hash == hash) continue;
    if (current && current->contains(hash) && latest_hash == head.hash && !sighting.may_have_returned) continue;
    // The sightings are in order, though their times need not be.
    const bool comes_later =
        is_latest_of_this_scan || is_later(seen, latest) ||
        (current && delivery::order_by_date(seen.path, first->second) == std::strong_ordering::greater);
    if (!is_first && !sighting.may_have_returned) {
      const bool was_moved = first->second == sighting.path || sighting.follows == hash;
      if (was_moved || !comes_later) continue;
    }
    sighting.is_repeated = !is_first && !latest_hash.empty() && latest_hash != hash && comes_later;
    if (std::is_lt(delivery::order_by_date(seen.path, latest.path).value_or(std::strong_ordering::equal))) continue;
    latest_hash = hash;
    latest = seen;
    is_latest_of_this_scan = true;
  }
}

}  // namespace

void mark_returns(std::span<Sighting> sightings, const PresentFiles& present, const std::vector<Record>& records,
                  const dest::Ledger& ledger, const dest::KnownFile& head,
                  const std::optional<std::set<std::string>>& current) {
  for (Sighting& sighting : sightings) {
    const auto entry = ledger.find(sighting.now.hash);
    sighting.ledger_generation = entry == ledger.end() ? 0 : entry->second.generation;
  }
  mark_paths_gone_back(sightings, present, records, head);
  mark_repeats(sightings, records, ledger, head, current);
}

}  // namespace filedge::ingest
