// Whether a write would be allowed, without trying one. Both throw Unavailable.
#pragma once

#include "base/sql/connection.h"

namespace filedge::sql {

// A database file needs its folder too, for the journal.
void check_file_is_writable(const std::string& path);

// On PostgreSQL. `table` is SQL; if it does not exist, `schema` (empty: the current one) must allow creating it.
void check_table_is_writable(Connection& connection, const std::string& table, const std::string& schema);

}  // namespace filedge::sql
