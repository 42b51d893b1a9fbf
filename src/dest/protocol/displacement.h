// Works out, before an upsert or a replace changes the table, what each File will have left in it.
#pragma once

#include "dest/protocol/common_rows.h"
#include "dest/protocol/overwrite.h"
#include "dest/protocol/plan.h"

namespace filedge::dest {

struct TableAccess {
  RunQuery run;
  ReadLedger read_ledger;
  // Reads these rows, which have the table's columns. The Census that it starts with has only those.
  std::function<void(const std::string& from, const Scan& scan)> scan;
};

// Adds the Displaced facts to the Change, whose entry has its counts. Throws DataError if the File's age is in doubt,
// and matters.
void account_for(const Overwrite& overwrite, const TableAccess& access, Change& change);

}  // namespace filedge::dest
