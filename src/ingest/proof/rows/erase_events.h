// What an erase writes to the Audit DB. A File's events have its digest before and after, so seals cover that too.
#pragma once

#include "dest/connector.h"
#include "ingest/audit/database.h"
#include "ingest/erasure/erasure.h"

namespace filedge::proof {

class EraseEvents {
 public:
  EraseEvents(audit::Database& database, std::string pipeline, const std::string& columns, const std::string& reason)
      : database_(database), pipeline_(std::move(pipeline)), purpose_("by " + columns + ": " + reason) {}

  // From now on, loads of the Files seen so far keep the rows out.
  void request(const ingest::Erasure& erasure, bool is_first);
  // `known` says which pipeline each File is of.
  void request_rows(const std::vector<dest::Erasing::File>& files, const delivery::Known& known);
  // Records as done each request, also of an erase that was cut short, that the ledger shows to be.
  void finish_requests(const dest::Ledger& ledger);

 private:
  audit::Database& database_;
  std::string pipeline_;
  std::string purpose_;
};

}  // namespace filedge::proof
