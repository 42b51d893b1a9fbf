// The Audit DB's copy of each Erasure. It outlives a table that is dropped, and also covers Files that had no rows
// then.
#pragma once

#include "dest/delivery/ledger.h"
#include "ingest/audit/database.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::ingest {

// Safe from several threads.
class RecordedErasures {
 public:
  // Both must outlive it.
  RecordedErasures(audit::Database& database, const pipeline::Pipeline& pipeline);

  // The texts of those that came after the File was first seen, or have taken rows of it. A File is as old as one that
  // it is the redrop of, has grown from, or comes in the stead of.
  using StartsWith = std::function<bool(const delivery::Text&)>;
  std::vector<std::string> of(const audit::Record& record, const StartsWith& starts_with) const;

  std::vector<std::string> all() const;

  // Records again those of the ledger's that a new or restored Audit DB lacks.
  static void restore(audit::Database& database, const std::string& pipeline, const std::vector<std::string>& texts);

 private:
  std::vector<std::string> of_records(const std::vector<std::string>& ids) const;
  void add_forerunners(const audit::Record& record, const StartsWith& starts_with, std::vector<std::string>& ids) const;

  audit::Database& database_;
  const pipeline::Pipeline& pipeline_;
  bool are_any_;
};

}  // namespace filedge::ingest
