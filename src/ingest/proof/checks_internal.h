// What the checks of `verify` share.
#pragma once

#include <map>

#include "dest/connector.h"
#include "ingest/proof/values/table_values.h"
#include "ingest/proof/verify.h"
#include "store/hashed_file.h"

namespace filedge::proof {

struct AuditedFile {
  audit::Record record;
  std::string updated_at;
  std::string error;
  int64_t quarantined_count = 0;
  int64_t erased_count = 0;
  std::optional<int64_t> manifest_count;
  std::string manifest_hash;  // what one of our own producers says that it wrote
  std::optional<int64_t> produced_at;
  bool is_changing = false;  // a worker wrote its record while the table was read

  bool is_loaded() const { return record.state == audit::State::kCommitted && !record.is_kept_out(); }
  bool is_duplicate() const { return record.passed_over == audit::PassedOver::kDuplicate; }
};

// By content hash.
using AuditedFiles = std::map<std::string, AuditedFile>;

// What a File's history says of its rows.
struct History {
  std::optional<audit::Event> commit;  // unless something to the contrary came after it
  std::optional<std::string> digest;   // that the ledger must have
  std::optional<std::string> digest_after_open_erase;
  int64_t last_erase_event = 0;
};

// By content hash.
using Histories = std::map<std::string, History>;

Histories read_histories(audit::Database& database, const std::string& pipeline);

// What has become of the values of each File that has rows.
struct Values {
  std::set<std::string> proved;
  std::set<std::string> compared;
  std::set<std::string> faulted;
};

struct Case {
  const pipeline::Pipeline& pipeline;
  audit::Database& database;
  AuditedFiles files;
  std::string head_hash;
  bool has_busy_worker = false;
  Verification report;
  Values values;
  audit::Depth depth = audit::Depth::kCounts;  // of the checks that are running

  void add(std::string kind, const audit::Record& record, std::string problem, std::string remedy) {
    report.findings.push_back(
        {std::move(kind), record.filename, record.hash, std::move(problem), std::move(remedy), {}, depth});
  }
  // Of a File that only the ledger has, just the hash.
  audit::Record record_for(const std::string& hash) const;
  // Commands that the user can paste.
  std::string command(const std::string& words) const;
  std::string reload_command(const std::string& hash) const;
  std::string reload_remedy(const std::string& hash) const;
  std::string undo_command(const std::string& hash) const;
  // Ends a remedy that begins with a condition: how to be rid of this File's rows in the pipeline's write mode.
  std::string take_out(const std::string& hash) const;
};

void check_failures(Case& subject);
void check_manifests(Case& subject);
void check_ledger(Case& subject, const dest::Census& census);
void check_rows(Case& subject, const dest::Census& census);
void check_offsets(Case& subject, const std::vector<AllowedGap>& allowed);
// Calls `on_file` for each file there that the pipeline knows, by that hash.
using OnFile =
    std::function<void(const std::string& hash, const std::string& path, const store::Fingerprint& fingerprint)>;
void check_directory(Case& subject, const std::string& directory, bool allows_reused_names, const OnFile& on_file);
void check_digests(Case& subject, const TableValues& table);
// Does check_directory too.
void check_against_files(Case& subject, const TableValues& table, const VerifyOptions& options);
// Once the other checks are done: says which Files were only counted, and why.
void count_proved_files(Case& subject, const TableValues& table, const VerifyOptions& options);
// Fewest and most rows that the table may hold of a File.
std::pair<int64_t, int64_t> rows_expected(pipeline::WriteMode mode, const dest::Census& census,
                                          const std::string& hash);
void check_history(Case& subject, const Histories& histories, const dest::Census& census);
void check_seal(Case& subject, const audit::Seal& expected);
void check_freshness(Case& subject, const pipeline::ContractTerms& contract);

}  // namespace filedge::proof
