#pragma once

#include "dest/sql/ledger_tables.h"

namespace filedge::dest {

// As Backend::census, in one snapshot. The table must have a ledger.
Census take_census(Engine& engine, LedgerTables& ledger, const pipeline::Pipeline& pipeline, const Scan* scan);

}  // namespace filedge::dest
