// Manifest = Audit DB = ledger = table, File by File.
#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "ingest/discover/partition.h"
#include "ingest/proof/checks_internal.h"

namespace filedge::proof {
namespace {

using audit::State;
using pipeline::WriteMode;

void compare(Case& subject, const AuditedFile& file, const dest::LedgerEntry* entry) {
  const audit::Record& record = file.record;
  const bool is_in_ledger =
      entry && record.generation != audit::kGenerationToBeChosen && entry->generation >= record.generation;
  if (record.state == State::kProcessing || (!is_in_ledger && !file.is_loaded())) return;

  // The entry is another pipeline's, which is why this one refused the File.
  if (record.state == State::kFailed && file.error.starts_with(delivery::kReadDifferently)) return;

  const bool was_taken_over = record.position == record.id;
  if (!is_in_ledger) {
    subject.add("not_in_ledger", record,
                "The Audit DB has it as COMMITTED, but the ledger lacks it: the table was dropped or restored.",
                "Run this, then `filedge run`: " +
                    subject.command("requeue --missing --config " + shell_word(subject.pipeline.file)));
  } else if (record.state != State::kCommitted) {
    subject.add("audit_behind", record,
                fmt::format("The ledger has it, but the Audit DB has it as {}.", to_string(record.state)),
                "`filedge run` mends the Audit DB, and writes no row again.");
  } else if ((record.passed_over == audit::PassedOver::kReplaced) != (entry->state == dest::State::kReplaced)) {
    if (entry->state != dest::State::kReplaced) {
      subject.add("count_mismatch", record,
                  "Another File replaced its rows, but the ledger has it again, as after a restore.",
                  "Run this, then `filedge run`: " +
                      subject.command("requeue --missing --config " + shell_word(subject.pipeline.file)));
    } else if (!subject.has_busy_worker) {
      subject.add("audit_behind", record, "The ledger has it as replaced by another File, and the Audit DB does not.",
                  "`filedge run` mends the Audit DB, and writes no row again.");
    }
  } else if (record.is_undone() != (entry->state == dest::State::kUndone)) {
    subject.add("undo_unfinished", record,
                record.is_undone() ? "It was undone, but the Destination has it again, as after a restore."
                                   : "Its rows were removed by an undo that the Audit DB does not show as finished.",
                "Finish it: " + subject.undo_command(record.hash) + " --yes");
  } else if (file.quarantined_count != entry->quarantined_count && !was_taken_over) {
    subject.add("count_mismatch", record,
                fmt::format("The Audit DB says {} in quarantine, but the ledger says {}.",
                            count_of(file.quarantined_count, "row"), entry->quarantined_count),
                subject.reload_remedy(record.hash));
  } else if (record.row_count != entry->row_count &&
             // In the other modes a table that was taken over gave its ledger only the rows that were left.
             (subject.pipeline.write_mode == WriteMode::kAppend || !was_taken_over)) {
    subject.add("count_mismatch", record,
                fmt::format("The Audit DB says {}, but the ledger says {}.",
                            count_of(record.row_count.value_or(0), "row"), count_of(entry->row_count, "row")),
                subject.reload_remedy(record.hash));
  }
}

}  // namespace

std::pair<int64_t, int64_t> rows_expected(WriteMode mode, const dest::Census& census, const std::string& hash) {
  const int64_t written = census.displaced_of(hash).rows_left(census.ledger.at(hash));
  if (mode == WriteMode::kCdc) return {0, written};
  const bool was_replaced = mode == WriteMode::kTruncate && !census.head_hash.empty() && hash != census.head_hash;
  return was_replaced ? std::pair<int64_t, int64_t>() : std::pair(written, written);
}

void check_manifests(Case& subject) {
  for (const auto& [hash, file] : subject.files) {
    if (!file.is_loaded()) continue;
    if (!file.manifest_hash.empty() && !ingest::is_known_by(hash, file.manifest_hash, file.record.path)) {
      subject.add("file_altered", file.record, "It was loaded with other bytes than its producer wrote.",
                  fmt::format("The original's hash is {}. Once you have it{}", printable(file.manifest_hash),
                              subject.take_out(hash)));
    }
    // A snapshot that is superseded is not read, and has no rows on record.
    const bool may_be_superseded = subject.pipeline.takes_snapshots() && file.record.row_count == 0;
    if (!file.manifest_count || may_be_superseded) continue;
    ++subject.report.manifests_checked;
    const int64_t committed = file.record.row_count.value_or(0);
    if (*file.manifest_count == committed + file.quarantined_count) continue;
    subject.add(
        "manifest_mismatch", file.record,
        fmt::format("Its manifest says {}, but {} loaded and {} went to quarantine.",
                    count_of(*file.manifest_count, "record"), count_of(committed, "row"), file.quarantined_count),
        "Ask its producer for the whole File. If this one is wrong" + subject.take_out(hash));
  }
}

void check_ledger(Case& subject, const dest::Census& census) {
  for (const auto& [hash, file] : subject.files) {
    const auto entry = census.ledger.find(hash);
    if (!file.is_changing) compare(subject, file, entry == census.ledger.end() ? nullptr : &entry->second);
  }

  std::set<std::string> strangers;
  for (const auto& [hash, entry] : census.ledger) {
    // No run can find again a File that was overwritten, and it has no rows to answer for.
    const bool has_given_way = entry.state == dest::State::kReplaced || entry.state == dest::State::kDuplicate;
    if (!subject.files.contains(hash) && !has_given_way) strangers.insert(hash);
  }
  for (const auto& [hash, file] : subject.files) strangers.erase(file.record.same_as);
  if (strangers.empty()) return;
  const size_t count = strangers.size();
  for (const audit::Record& record : subject.database.records("pipeline <> $1", {subject.pipeline.name})) {
    strangers.erase(record.hash);
  }
  if (strangers.size() < count) {
    subject.report.notes.push_back(fmt::format("The table also has {} of other pipelines.",
                                               count_of(static_cast<int64_t>(count - strangers.size()), "File")));
  }
  for (const std::string& hash : strangers) {
    subject.add("not_in_audit_db", {.hash = hash}, "The ledger has this File, but the Audit DB has no record of it.",
                "Check --audit-db-url. If the Audit DB was lost or restored, put the File back in the Watched "
                "Directory: `filedge run` records it, and writes no row again.");
  }
}

void check_rows(Case& subject, const dest::Census& census) {
  std::map<std::string, int64_t> rows(census.rows.begin(), census.rows.end());
  for (const auto& [hash, entry] : census.ledger) rows.try_emplace(hash, 0);

  for (const auto& [hash, count] : rows) {
    subject.report.table_rows += count;
    const std::string condition = hash.empty() ? "is empty" : "is " + quote(hash);
    if (!census.ledger.contains(hash)) {
      subject.add(
          "unknown_rows", subject.record_for(hash),
          fmt::format("The table has {} that no File in the ledger accounts for.", count_of(count, "row")),
          fmt::format("Find out who wrote the rows whose {} {}, and delete them.", pipeline::kHashColumn, condition));
      continue;
    }
    const auto [fewest, most] = rows_expected(subject.pipeline.write_mode, census, hash);
    if (count >= fewest && count <= most) continue;
    subject.add(count < fewest ? "rows_missing" : "rows_surplus", subject.record_for(hash),
                fmt::format("The table has {} of it, and should have {}{}.", count_of(count, "row"),
                            fewest < most ? "at most " : "", most),
                most == 0 ? fmt::format("Delete the rows whose {} is its hash.", pipeline::kHashColumn)
                          : subject.reload_remedy(hash));
  }
}

}  // namespace filedge::proof
