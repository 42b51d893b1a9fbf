// What the checks of `verify` share.
#pragma once

#include <map>

#include "dest/connector.h"
#include "ingest/proof/verify.h"

namespace filedge::proof {

struct AuditedFile {
  audit::Record record;
  std::string updated_at;
  std::string error;
  int64_t quarantined_count = 0;
  std::optional<int64_t> manifest_count;
  std::string manifest_hash;  // what one of our own producers says that it wrote
  std::optional<int64_t> produced_at;
  bool is_changing = false;  // a worker wrote its record while the table was read

  bool is_loaded() const { return record.state == audit::State::kCommitted && !record.is_kept_out(); }
  bool is_duplicate() const { return record.passed_over == audit::PassedOver::kDuplicate; }
};

// By content hash.
using AuditedFiles = std::map<std::string, AuditedFile>;

// The `committed` event of each File whose history has nothing to the contrary after it, by content hash.
using Commits = std::map<std::string, audit::Event>;
Commits read_commits(audit::Database& database, const std::string& pipeline);

struct Case {
  const pipeline::Pipeline& pipeline;
  audit::Database& database;
  AuditedFiles files;
  bool has_busy_worker = false;
  Verification report;

  void add(std::string kind, const audit::Record& record, std::string problem, std::string remedy) {
    report.findings.push_back({std::move(kind), record.filename, record.hash, std::move(problem), std::move(remedy)});
  }
  // Commands that the user can paste.
  std::string command(const std::string& words) const;
  std::string reload_command(const std::string& hash) const;
  std::string undo_command(const std::string& hash) const;
  // Ends a remedy that begins with a condition: how to be rid of this File's rows in the pipeline's write mode.
  std::string take_out(const std::string& hash) const;
};

void check_failures(Case& subject);
void check_manifests(Case& subject);
void check_ledger(Case& subject, const dest::Census& census);
void check_rows(Case& subject, const dest::Census& census);
void check_offsets(Case& subject, const std::vector<AllowedGap>& allowed);
void check_directory(Case& subject, const std::string& directory, bool allows_reused_names);
void check_history(Case& subject, const Commits& commits, const dest::Census& census);
void check_seal(Case& subject, const audit::Seal& expected);
void check_freshness(Case& subject, const pipeline::ContractTerms& contract);

}  // namespace filedge::proof
