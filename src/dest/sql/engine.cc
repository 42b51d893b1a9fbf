#include "dest/sql/engine.h"

#include <fmt/format.h>

namespace filedge::dest {

std::string Insertion::column_list() const {
  std::string list;
  for (const TableColumn& column : columns) list += (list.empty() ? "" : ", ") + sql::quote_name(column.name);
  return list;
}

void Engine::scan(const TableQuery& query) {
  connection().run(fmt::format("SELECT {} FROM {} WHERE {}", query.list, query.from, query.condition), query.parameters,
                   as_stored(query.are_instants, query.new_handler()));
}

std::vector<std::string> Engine::widening(const TableColumn& column, const pipeline::ColumnType& type) {
  const std::string name = sql::quote_name(column.name);
  const std::string wider = types_for(type)[0];
  // A day starts at midnight in UTC, whatever the connection's time zone.
  const bool needs_zone = column.type == "DATE" && wider.ends_with("ZONE");
  return {fmt::format("ALTER TABLE {} ALTER COLUMN {} TYPE {}{}", table(), name, wider,
                      needs_zone ? fmt::format(" USING CAST({} AS TIMESTAMP) AT TIME ZONE 'UTC'", name) : "")};
}

}  // namespace filedge::dest
