// The table's rows of each File add up to the digest that was committed with them.
#include <fmt/format.h>

#include <ranges>

#include "base/text.h"
#include "ingest/proof/checks_internal.h"

namespace filedge::proof {
namespace {

int64_t rows_in_table(const dest::Census& census, const std::string& hash) {
  return census.rows.contains(hash) ? census.rows.at(hash) : 0;
}

// Under CDC, those that may have.
bool should_have_rows(const Case& subject, const dest::Census& census, const std::string& hash) {
  return rows_expected(subject.pipeline.write_mode, census, hash).second > 0;
}

// Under CDC, not once a later change has replaced one.
bool has_all_its_rows(const dest::Census& census, const std::string& hash) {
  return rows_in_table(census, hash) == census.displaced_of(hash).rows_left(census.ledger.at(hash));
}

// What is left of its digest shows whether the rows were as loaded when they went.
bool was_emptied_by_erase(const Case& subject, const dest::Census& census, const std::string& hash) {
  const dest::LedgerEntry& entry = census.ledger.at(hash);
  return entry.erased_count > 0 && entry.erased_count == entry.row_count &&
         (subject.pipeline.write_mode == pipeline::WriteMode::kAppend || hash == census.head_hash);
}

void check_file(Case& subject, const TableValues& table, const std::string& hash) {
  const dest::LedgerEntry& entry = table.census.ledger.at(hash);
  const Layout& layout = table.layouts->of(entry);
  const auto fault = [&](std::string problem, std::string remedy) {
    subject.add("values_altered", subject.record_for(hash), std::move(problem), std::move(remedy));
    subject.values.faulted.insert(hash);
  };
  if (!layout.setup) {
    fault("The ledger lacks the list of columns that its digest is of, or that was edited.",
          "Restore the ledger's facts. " + subject.reload_remedy(hash));
  } else if (!layout.has_digest()) {
    if (subject.pipeline.reading.position_of(layout.lost_column))
      fault(fmt::format("The table no longer has the column {}.", quote(layout.lost_column)),
            "Restore the column. " + subject.reload_remedy(hash));
  } else if (delivery::RowDigest::parse(entry.row_digest).value_or(delivery::RowDigest()).sum ==
             table.sums_of(hash).digest + table.census.displaced_of(hash).digest.value_or(0)) {
    subject.values.proved.insert(hash);
  } else if (rows_in_table(table.census, hash) == 0) {
    fault("Its rows were erased, but did not have the values that were loaded.", subject.reload_remedy(hash));
  } else {
    fault(fmt::format("The table has {} of it, but not with the values that were loaded.",
                      count_of(rows_in_table(table.census, hash), "row")),
          subject.reload_remedy(hash));
  }
}

const char* why_only_counted(const Case& subject, const TableValues& table, const std::string& hash) {
  const dest::LedgerEntry& entry = table.census.ledger.at(hash);
  if (table.census.unsteady.contains(hash)) return "a worker changed the table while it was read";
  if (entry.row_digest.empty()) return "an earlier release loaded them, without a digest";
  if (!table.census.displaced_of(hash).digest && subject.pipeline.reading.cdc)
    return "their rows keep values of earlier changes, or were written under another write_mode";
  if (!table.census.displaced_of(hash).digest)
    return "rows of theirs went under another write_mode, or unaccounted for";
  if (!table.layouts->of(entry).has_digest())
    return "a column that they were loaded into has since been dropped or renamed";
  return subject.pipeline.reading.cdc ? "under CDC, not all of their changes are rows of the table"
                                      : "their counts differ";
}

}  // namespace

void check_digests(Case& subject, const TableValues& table) {
  const dest::Census& census = table.census;
  const auto hashes = std::views::keys(census.ledger);
  for (const std::string& hash : std::set(hashes.begin(), hashes.end())) {
    if (census.ledger.at(hash).row_digest.empty() || census.unsteady.contains(hash) ||
        !census.displaced_of(hash).digest)
      continue;
    const bool is_due = should_have_rows(subject, census, hash) || was_emptied_by_erase(subject, census, hash);
    if (is_due && has_all_its_rows(census, hash)) check_file(subject, table, hash);
  }
}

void count_proved_files(Case& subject, const TableValues& table, const VerifyOptions& options) {
  Verification& report = subject.report;
  Values& values = subject.values;
  for (const Finding& finding : report.findings) {
    if (finding.kind == "rows_missing" || finding.kind == "rows_surplus") values.faulted.insert(finding.hash);
  }
  std::map<std::string, int64_t> counted;  // by the reason
  for (const auto& [hash, entry] : table.census.ledger) {
    if (!should_have_rows(subject, table.census, hash) || values.faulted.contains(hash)) continue;
    report.compared_files += values.compared.contains(hash) ? 1 : 0;
    const bool is_proved = values.proved.contains(hash) || values.compared.contains(hash);
    ++(is_proved ? report.proved_files : report.counted_files);
    if (!is_proved && !options.counts_only) ++counted[why_only_counted(subject, table, hash)];
  }
  for (const auto& [reason, count] : counted) {
    report.notes.push_back(
        fmt::format("Only counted: {}, because {}.{}", count_of(count, "File"), reason,
                    options.directory.empty() ? " --dir compares them with the Files themselves." : ""));
  }
}

}  // namespace filedge::proof
