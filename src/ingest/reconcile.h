// Keeps the Audit DB and the Destination's ledger in step. Where they differ, the ledger is right.
#pragma once

#include "dest/connector.h"
#include "ingest/audit/intake.h"
#include "ingest/discover/scan.h"

namespace filedge::ingest {

// The committed records whose rows the ledger lacks. Read the records first: the ledger is always written first.
std::vector<audit::Record> missing_from(const dest::Ledger& ledger, const std::vector<audit::Record>& records);

// What a suggested command must end with to reach this Audit DB.
std::string audit_flag_for(const audit::Database& audit);

// Throws ConfigError, naming the command that mends it, if any are missing.
void refuse_if_missing(const std::vector<audit::Record>& missing, const pipeline::Pipeline& pipeline,
                       const audit::Database& audit);

// A ledger entry in the Audit DB's terms.
audit::Outcome outcome_of(const dest::LedgerEntry& entry, const audit::Record& record,
                          const pipeline::Pipeline& pipeline);

class Reconciler {
 public:
  Reconciler(const pipeline::Pipeline& pipeline, audit::Database& audit, audit::Intake& intake,
             dest::Connector& connector, dest::TableStatus table, Summary& summary)
      : pipeline_(pipeline),
        audit_(audit),
        intake_(intake),
        connector_(connector),
        table_(std::move(table)),
        summary_(summary) {}

  // Before the scan: adopts Python Filedge's records of this table, checks that nothing is missing, and starts
  // the reloads that were asked for.
  void compare();
  // After hashing: adopts its other records, for the Files that are here.
  void adopt_present(const PresentFiles& present);
  // Marks as committed what the ledger already has, and returns the records that still wait, in order.
  std::vector<audit::Record> settle();

  // Throws ConfigError if another config of this pipeline's name has loaded one of these Files in another way. The
  // Audit DB would have them as this one's.
  void refuse_if_name_is_shared(const std::vector<std::string>& loaded);

  // Where these bytes were first delivered; empty if that is not known.
  std::string path_of(const std::string& hash);
  // Whether the table has rows of an earlier File from this one's path.
  bool has_rows_from_before(const audit::Record& record);
  // The File that a truncate table held when it was prepared.
  dest::KnownFile head();
  // As of the last comparison.
  const Records& records() const { return records_; }
  const dest::Ledger& ledger() const { return ledger_; }

 private:
  void adopt(const std::function<bool(const audit::Record&)>& is_ours);
  delivery::Known look_up(std::vector<std::string> hashes);
  void check();
  void record_replacements();
  void warn_if_emptied() const;

  const pipeline::Pipeline& pipeline_;
  audit::Database& audit_;
  audit::Intake& intake_;
  dest::Connector& connector_;
  dest::TableStatus table_;
  Summary& summary_;
  std::vector<audit::Record> unowned_;
  Records records_;
  dest::Ledger ledger_;
};

}  // namespace filedge::ingest
