#pragma once

#include "dest/sql/ledger_tables.h"

namespace filedge::dest {

// As Backend::census, in one snapshot. The table must have a ledger.
Census take_census(Engine& engine, LedgerTables& ledger, const pipeline::Pipeline& pipeline, const Scan* scan);

// Inside a transaction. `from` is the table, or some of its rows. Sets the Census's columns, and counts the rows.
void read_values(Engine& engine, const std::string& from, const Scan& scan, Census& census);

}  // namespace filedge::dest
