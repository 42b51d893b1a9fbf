// The history is as it was sealed, and what it says was committed is still accounted for.
#include <fmt/format.h>

#include "base/file.h"
#include "base/text.h"
#include "ingest/proof/checks_internal.h"

namespace filedge::proof {

Commits read_commits(audit::Database& database, const std::string& pipeline) {
  Commits commits;
  if (!database.has_events()) return commits;
  database.read([&](sql::Connection& connection) {
    commits.clear();
    connection.run(
        "SELECT content_hash, kind, path, detail FROM etl_file_events WHERE pipeline = $1 AND kind IN ('committed', "
        "'already_loaded', 'superseded', 'undone', 'replaced', 'requeued', 'returned') ORDER BY id",
        {pipeline}, [&](const sql::Row& row) {
          if (row[1].text() == "committed") {
            commits[row[0].text()] = {.path = row[2].text(), .detail = row[3].text()};
          } else {
            commits.erase(row[0].text());
          }
        });
  });
  return commits;
}

void check_history(Case& subject, const Commits& commits, const dest::Census& census) {
  for (const auto& [hash, event] : commits) {
    const auto file = subject.files.find(hash);
    const bool has_record = file != subject.files.end();
    if (has_record && file->second.is_changing) continue;
    const auto entry = census.ledger.find(hash);
    // Where the record and the ledger differ from each other, check_ledger has the finding.
    const bool is_loaded = has_record && file->second.is_loaded();
    const bool is_in_ledger = entry != census.ledger.end() && entry->second.state != dest::State::kUndone &&
                              entry->second.state != dest::State::kReplaced;
    const std::string rows = count_of(is_in_ledger ? entry->second.row_count : 0, "row");
    if (is_loaded != is_in_ledger || (is_loaded && event.detail.starts_with(rows))) continue;
    subject.add("history_mismatch", {.hash = hash, .filename = base_name(event.path)},
                fmt::format("The history says that it was committed, with {}, but the ledger accounts for {}.",
                            printable(event.detail), rows),
                "Someone has edited both databases. Compare them with a backup.");
  }
}

void check_seal(Case& subject, const audit::Seal& expected) {
  const audit::Seal found = audit::seal(subject.database, subject.pipeline.name, expected.last_event_id);
  if (found.to_string() == expected.to_string()) return;
  const int64_t lost = expected.event_count - found.event_count;
  subject.add("seal_broken", {},
              fmt::format("The sealed history has changed: {}.",
                          lost == 0  ? "at least one of its " + count_of(found.event_count, "event") + " was edited"
                          : lost > 0 ? "it lacks " + count_of(lost, "event")
                                     : "it has gained " + count_of(-lost, "event")),
              fmt::format("If the seal is of this pipeline and Audit DB, compare etl_file_events up to id {} with a "
                          "backup. Earlier seals that still hold narrow down where.",
                          expected.last_event_id));
}

}  // namespace filedge::proof
