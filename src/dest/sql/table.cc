#include "dest/sql/table.h"

#include <fmt/format.h>

#include "base/text.h"
#include "dest/protocol/key_table.h"

namespace filedge::dest {

using pipeline::Column;
using sql::quote_name;

GuardRules guard_rules(Engine& engine) {
  const auto alter = [&engine](const char* change, const std::string& column, const std::string& rest) {
    return std::vector{fmt::format("ALTER TABLE {} {} COLUMN {} {}", engine.table(), change, quote_name(column), rest)};
  };
  return {
      .ignores_case_of_names = engine.ignores_case_of_names(),
      .has_exact_types = engine.has_exact_types(),
      .types_for = std::bind_front(&Engine::types_for, &engine),
      .add = std::bind_front(alter, "ADD"),
      .rename = [=](const auto& column, const auto& name) { return alter("RENAME", column, "TO " + quote_name(name)); },
      .widen = std::bind_front(&Engine::widening, &engine)};
}

std::optional<TableShape> guard_table(Engine& engine, const pipeline::Pipeline& pipeline) {
  const std::vector<TableColumn> live = engine.describe(engine.table_key());
  if (live.empty()) return std::nullopt;
  return guard_columns(live, pipeline, guard_rules(engine));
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
