// A commit to a SQL Destination: one transaction with the rows and the ledger.
#pragma once

#include <memory>
#include <optional>

#include "dest/sql/row_writer.h"

namespace filedge::dest {

std::unique_ptr<Writer> make_sql_writer(const SqlTable& table);

// As Backend::find_rejected_row. Bulk writes do not say, so it narrows that down in transactions that are rolled back.
std::optional<std::pair<int64_t, sql::Rejected>> rehearse_to_find_rejected_row(const SqlTable& table,
                                                                               const Change& change);

}  // namespace filedge::dest
