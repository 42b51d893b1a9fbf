// What a pipeline asks of its table, whatever the database.
#pragma once

#include <functional>

#include "dest/sql/engine.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::dest {

// The declared columns with their stored types, then the two provenance columns, which have no `source`.
std::vector<pipeline::Column> table_columns(const pipeline::Pipeline& pipeline);

// How one database spells types, and the statements that would mend its table.
struct GuardRules {
  using Statements = std::vector<std::string>;

  bool ignores_case_of_names = true;
  std::function<std::vector<std::string>(const pipeline::ColumnType&)> types_for;
  std::function<Statements(const std::string& column, const std::string& type)> add;
  std::function<Statements(const std::string& column, const std::string& type)> retype;
  std::function<Statements(const std::string& column)> drop;
};

// The live column for each of `table_columns`. Throws ConfigError, with a diff, if they do not fit the pipeline.
std::vector<TableColumn> guard_columns(std::vector<TableColumn> live, const pipeline::Pipeline& pipeline,
                                       const GuardRules& rules);

// A name for an index or a side table that is unique to the destination table and short enough for any database.
std::string derived_name(const std::string& table_key, std::string_view purpose);

// Which keys and sequence a table's tombstones are for. Empty without CDC.
std::string cdc_signature(const pipeline::Pipeline& pipeline);
// Throws ConfigError unless the tombstones, which are named as SQL, have the pipeline's signature.
void guard_cdc_signature(const pipeline::Pipeline& pipeline, const std::string& signature,
                         const std::string& tombstones);

// For a table with several rows for `count` keys.
ConfigError repeated_keys_error(const pipeline::Pipeline& pipeline, int64_t count);
// For a result row of: the last of two tied changes' row number, the other's, and the key's values.
DataError tie_error(const pipeline::Pipeline& pipeline, const sql::Row& tie);

}  // namespace filedge::dest
