// The history is as it was sealed, and what it says was committed is still accounted for.
#include <fmt/format.h>

#include "base/file.h"
#include "base/text.h"
#include "ingest/proof/checks_internal.h"

namespace filedge::proof {

namespace {

void note_event(const sql::Row& row, History& history) {
  const std::string kind = row[1].text();
  const std::string detail = row[3].text();
  const size_t mark = detail.rfind(audit::kDigestMark);
  const std::vector<std::string> words =
      split(mark == std::string::npos ? "" : detail.substr(mark + audit::kDigestMark.size()), ' ');
  if (kind == "erase_requested" || kind == "erased") {
    // An erasure vouches for the digest that it left only if the history did for the one that it found.
    const bool follows_on = words.size() == 3 && history.digest == words[0];
    history.digest_after_open_erase.reset();
    (kind == "erased" ? history.digest : history.digest_after_open_erase) =
        follows_on ? words[2] : history.digest.value_or("");
    if (history.digest == "") history.digest.reset();
    history.last_erase_event = row[4].integer();
    return;
  }
  history = {};
  if (kind == "committed") history.commit = {.path = row[2].text(), .detail = detail};
  if ((kind == "committed" || kind == "already_loaded") && words.size() == 1 && delivery::RowDigest::parse(words[0]))
    history.digest = words[0];
}

void check_count(Case& subject, const std::string& hash, const audit::Event& commit, const dest::LedgerEntry* entry,
                 bool is_loaded) {
  const std::string rows = count_of(entry ? entry->row_count : 0, "row");
  if (is_loaded && commit.detail.starts_with(rows)) return;
  subject.add("history_mismatch", {.hash = hash, .filename = base_name(commit.path)},
              fmt::format("The history says that it was committed, with {}, but the ledger accounts for {}.",
                          printable(commit.detail.substr(0, commit.detail.rfind(audit::kDigestMark))), rows),
              "Someone has edited both databases. Compare them with a backup.");
}

void check_digest(Case& subject, const AuditedFile& file, const History& history, const dest::LedgerEntry& entry) {
  const bool is_half_erased = history.digest_after_open_erase && entry.erased_count > file.erased_count;
  if (is_half_erased) {
    subject.add("erase_unfinished", file.record,
                "Rows of it were removed by an erase that the Audit DB does not show as finished.",
                "Run that `filedge erase` again.");
  } else if (entry.erased_count != file.erased_count) {
    subject.add("count_mismatch", file.record,
                fmt::format("The Audit DB says that {} erased, but the ledger says {}.",
                            count_of(file.erased_count, "row") + (file.erased_count == 1 ? " was" : " were"),
                            entry.erased_count),
                "If the Destination was restored, the erased rows are back: run that `filedge erase` again.");
    return;
  }
  if (!history.digest || entry.row_digest == (is_half_erased ? history.digest_after_open_erase : history.digest))
    return;
  subject.add("history_mismatch", file.record,
              fmt::format("The history has the digest {} for its rows, but the ledger has {}.",
                          printable(*history.digest), entry.row_digest.empty() ? "none" : printable(entry.row_digest)),
              "Someone has edited the ledger. `filedge verify --dir` compares the rows with the File itself.");
}

}  // namespace

Histories read_histories(audit::Database& database, const std::string& pipeline) {
  Histories histories;
  if (!database.has_events()) return histories;
  database.read([&](sql::Connection& connection) {
    histories.clear();
    connection.run(
        "SELECT content_hash, kind, path, detail, id FROM etl_file_events WHERE pipeline = $1 AND content_hash IS NOT "
        "NULL AND "
        "kind IN ('committed', 'already_loaded', 'superseded', 'undone', 'replaced', 'requeued', 'returned', "
        "'erase_requested', 'erased') ORDER BY id",
        {pipeline}, [&](const sql::Row& row) { note_event(row, histories[row[0].text()]); });
  });
  return histories;
}

void check_history(Case& subject, const Histories& histories, const dest::Census& census) {
  for (const auto& [hash, history] : histories) {
    const auto file = subject.files.find(hash);
    const bool has_record = file != subject.files.end();
    if (has_record && file->second.is_changing) continue;
    const auto found = census.ledger.find(hash);
    const bool is_in_ledger = found != census.ledger.end() && found->second.state != dest::State::kUndone &&
                              found->second.state != dest::State::kReplaced;
    // Where the record and the ledger differ from each other, check_ledger has the finding.
    const bool is_loaded = has_record && file->second.is_loaded();
    if (is_loaded != is_in_ledger) continue;
    const size_t findings_before = subject.report.findings.size();
    if (history.commit) check_count(subject, hash, *history.commit, is_in_ledger ? &found->second : nullptr, is_loaded);
    if (is_loaded && findings_before == subject.report.findings.size() &&
        found->second.generation == file->second.record.generation)
      check_digest(subject, file->second, history, found->second);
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
