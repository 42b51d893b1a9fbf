#include "dest/sql/table.h"

#include <fmt/format.h>

#include "base/text.h"
#include "dest/protocol/schema_guard.h"

namespace filedge::dest {

using pipeline::Column;
using sql::quote_name;

std::optional<TableShape> guard_table(Engine& engine, const pipeline::Pipeline& pipeline) {
  std::vector<TableColumn> live = engine.describe(engine.table_key());
  if (live.empty()) return std::nullopt;
  const auto alter = [&](const std::string& change) {
    return std::vector{fmt::format("ALTER TABLE {} {};", engine.table(), change)};
  };
  const GuardRules rules{
      .ignores_case_of_names = engine.ignores_case_of_names(),
      .types_for = [&](const auto& type) { return engine.types_for(type); },
      .add = [&](const auto& name, const auto& type) { return alter("ADD COLUMN " + quote_name(name) + " " + type); },
      .retype = [&](const auto& name, const auto& type) { return engine.retype_statements(name, type); },
      .drop = [&](const auto& name) { return alter("DROP COLUMN " + quote_name(name)); }};
  return guard_columns(std::move(live), pipeline, rules);
}

void create_table(Engine& engine, const pipeline::Pipeline& pipeline) {
  std::vector<std::string> definitions;
  if (pipeline.row_id) definitions.push_back(quote_name(pipeline::kRowIdColumn) + " " + engine.create_row_id());
  for (const Column& column : table_columns(pipeline)) {
    const bool is_provenance = column.source.empty();
    definitions.push_back(fmt::format("{} {}{}", quote_name(column.dest), engine.types_for(column.type)[0],
                                      is_provenance ? " NOT NULL" : ""));
  }
  engine.connection().execute(fmt::format("CREATE TABLE {} ({})", engine.table(), join(definitions, ", ")));
  if (pipeline.hash_index) create_index(engine, "hash", pipeline::kHashColumn);
}

void create_index(Engine& engine, std::string_view purpose, const std::string& column_list) {
  const std::string name = derived_name(engine, purpose);
  engine.connection().execute("DROP INDEX IF EXISTS " + engine.own_table(name));
  engine.connection().execute(fmt::format("CREATE INDEX {} ON {} ({})", quote_name(name), engine.table(), column_list));
}

std::string derived_name(Engine& engine, std::string_view purpose) { return derived_name(engine.table_key(), purpose); }

}  // namespace filedge::dest
