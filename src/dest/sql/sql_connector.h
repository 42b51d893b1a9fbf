// The Connector for any database that has transactions across tables.
#pragma once

#include "dest/connector.h"
#include "dest/sql/engine.h"

namespace filedge::dest {

// For the Engine's connection.
sql::Options connection_options(const pipeline::Pipeline& pipeline, sql::Access access);

std::unique_ptr<Connector> make_sql_connector(const pipeline::Pipeline& pipeline, std::unique_ptr<Engine> engine);

}  // namespace filedge::dest
