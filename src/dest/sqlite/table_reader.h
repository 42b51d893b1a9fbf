#pragma once

#include "base/sql/sqlite.h"
#include "dest/sql/engine.h"

namespace filedge::dest {

// As Engine::scan, for the table of this name. Further threads read through connections of their own.
void read_table(sql::Sqlite& database, const std::string& table, const TableQuery& query);

}  // namespace filedge::dest
