#include "ingest/takeover/adoption.h"

#include <fmt/format.h>

#include "base/text.h"

namespace filedge::ingest {

using audit::Record;
using audit::State;

Adoption::Adoption(const RunContext& run, dest::Connector& connector, bool is_taken_over)
    : run_(run), connector_(connector), is_taken_over_(is_taken_over), unowned_(run.intake.unowned_records()) {
  if (unowned_.empty()) return;
  ledger_ = connector.ledger();
  adopt([&](const Record& record) { return ledger_.contains(record.hash); });
}

bool Adoption::adopt_present(const PresentFiles& present) {
  const size_t before = unowned_.size();
  adopt([&](const Record& record) { return present.contains(record.hash); });
  return unowned_.size() < before;
}

void Adoption::link_by_name(std::span<audit::Sighting> sightings) {
  for (audit::Sighting& sighting : sightings) {
    if (!is_taken_over_ || !sighting.follows.empty() || sighting.previous_hash == sighting.now.hash) continue;
    if (!hashes_by_name_) {
      hashes_by_name_.emplace();
      for (const Record& record : run_.intake.committed_records_without_path())
        (*hashes_by_name_)[record.filename] = record.hash;
    }
    if (const auto found = hashes_by_name_->find(sighting.path); found != hashes_by_name_->end())
      sighting.follows = found->second;
  }
}

void Adoption::adopt(const std::function<bool(const Record&)>& is_ours) {
  std::vector<const Record*> ours;
  dest::Ledger entries;
  for (const Record& record : unowned_) {
    if (!is_ours(record)) continue;
    ours.push_back(&record);
    // A table that we created ourselves never had these rows, and the Reconciler will say so.
    if (record.state == State::kCommitted && (is_taken_over_ || record.row_count == 0)) {
      entries[record.hash] = {.position = record.position, .row_count = record.row_count.value_or(0)};
      if (run_.pipeline.write_mode == pipeline::WriteMode::kAppend && record.row_count > 0 &&
          !ledger_.contains(record.hash)) {
        log::warning("pipeline.reconcile",
                     fmt::format("Python Filedge recorded {} as COMMITTED, but table {} has none of its rows. Unless "
                                 "they were deleted on purpose: filedge requeue {} --reload",
                                 quote(record.filename), quote(run_.pipeline.dest_table), record.hash.substr(0, 12)));
      }
    }
  }
  if (!entries.empty()) connector_.adopt(entries);
  run_.intake.adopt(ours);
  std::erase_if(unowned_, is_ours);
}

}  // namespace filedge::ingest
