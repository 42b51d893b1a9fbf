#include "dest/sql/engine.h"

#include <fmt/format.h>

namespace filedge::dest {

std::string Insertion::column_list() const {
  std::string list;
  for (const TableColumn& column : columns) list += (list.empty() ? "" : ", ") + sql::quote_name(column.name);
  return list;
}

rows::Batch with_integers(rows::Batch batch, std::vector<int64_t> values) {
  using Memory = std::pair<std::shared_ptr<const void>, std::vector<int64_t>>;
  const auto memory = std::make_shared<Memory>(std::move(batch.memory), std::move(values));
  batch.columns.push_back({.type = {pipeline::TypeId::kInteger}, .values = memory->second.data()});
  batch.memory = memory;
  return batch;
}

void Engine::scan(const TableQuery& query) {
  connection().run(fmt::format("SELECT {} FROM {} WHERE {}", query.list, table(), query.condition), query.parameters,
                   as_stored(query.are_instants, query.new_handler()));
}

std::vector<std::string> Engine::retype_statements(const std::string& column, const std::string& type) {
  return {fmt::format("ALTER TABLE {0} ALTER COLUMN {1} TYPE {2} USING CAST({1} AS {2});", table(),
                      sql::quote_name(column), type)};
}

}  // namespace filedge::dest
