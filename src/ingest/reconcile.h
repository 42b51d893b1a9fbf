// Keeps the Audit DB and the Destination's ledger in step. Where they differ, the ledger is right.
#pragma once

#include "dest/connector.h"
#include "ingest/audit/intake.h"
#include "ingest/discover/present.h"
#include "ingest/run_context.h"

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
  // `head` is as the table was prepared.
  Reconciler(const RunContext& run, audit::Database& audit, dest::Connector& connector, dest::HeadFile head)
      : pipeline_(run.pipeline),
        audit_(audit),
        intake_(run.intake),
        connector_(connector),
        head_(std::move(head)),
        summary_(run.summary) {}

  // Checks, records the replacements that a dead worker did not, and starts the reloads that were asked for.
  void compare();

  // Reads both again. Throws ConfigError if the ledger lacks a File that the Audit DB has as committed.
  void check();

  // Marks as committed what the ledger already has, and returns the records that still wait, in order.
  std::vector<audit::Record> settle();

  // Throws ConfigError if another config of this pipeline's name has loaded one of these Files in another way. The
  // Audit DB would have them as this one's.
  void refuse_if_name_is_shared(const std::vector<std::string>& loaded);

  // Where these bytes were first delivered; empty if that is not known. Python Filedge recorded only the name.
  std::string path_of(const std::string& hash, bool accepts_bare_name);
  // Whether the table has rows of an earlier File from this one's path.
  bool has_rows_from_before(const audit::Record& record);
  // Where Files go by age: the latest when the table was prepared.
  dest::KnownFile head();
  // The hashes of those that Known::is_current holds of. Nothing where a File is the whole table.
  std::optional<std::set<std::string>> current_among(std::span<const audit::Sighting> sightings);
  // As of the last comparison.
  const Records& records() const { return records_; }
  const dest::Ledger& ledger() const { return ledger_; }

 private:
  delivery::Known look_up(std::vector<std::string> hashes);
  void record_replacements();
  void restore_erasures(const delivery::Known& known);
  void add_what_was_checked(std::vector<audit::Settlement>& settlements);
  void warn_if_emptied() const;

  const pipeline::Pipeline& pipeline_;
  audit::Database& audit_;
  audit::Intake& intake_;
  dest::Connector& connector_;
  dest::HeadFile head_;
  Summary& summary_;
  Records records_;
  dest::Ledger ledger_;
};

}  // namespace filedge::ingest
