// The Backend for any database that has transactions across tables.
#pragma once

#include "dest/protocol/backend.h"
#include "dest/sql/engine.h"

namespace filedge::dest {

// For the Engine's connection.
sql::Options connection_options(const pipeline::Pipeline& pipeline, sql::Access access);

std::unique_ptr<Backend> make_sql_backend(const pipeline::Pipeline& pipeline, std::unique_ptr<Engine> engine);

}  // namespace filedge::dest
