// The destination table's shape: creating it, and the schema guard.
#pragma once

#include "dest/sql/engine.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::dest {

// The table as it is: the declared columns in their declared order, then the two provenance columns.
using TableShape = std::vector<TableColumn>;

GuardRules guard_rules(Engine& engine);

// Nothing if the table does not exist. Throws ConfigError, with a diff, if it does not fit the pipeline.
std::optional<TableShape> guard_table(Engine& engine, const pipeline::Pipeline& pipeline);

void create_table(Engine& engine, const pipeline::Pipeline& pipeline);

// Replaces the index of this purpose, which a renamed table may have taken with it.
void create_index(Engine& engine, std::string_view purpose, const std::string& column_list);

std::string derived_name(Engine& engine, std::string_view purpose);

}  // namespace filedge::dest
