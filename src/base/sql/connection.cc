#include "base/sql/connection.h"

#include "base/text.h"

namespace filedge::sql {

int64_t Value::integer() const {
  if (const auto* number = std::get_if<int64_t>(&value_)) return *number;
  return is_null() ? 0 : std::strtoll(stored_text().c_str(), nullptr, 10);
}

std::string Value::text() const {
  if (const auto* string = std::get_if<std::string>(&value_)) return *string;
  return is_null() ? "" : std::to_string(integer());
}

std::vector<Row> Connection::query(const std::string& statement, const Row& parameters) {
  std::vector<Row> rows;
  run(statement, parameters, [&](const Row& row) { rows.push_back(row); });
  return rows;
}

Value Connection::query_value(const std::string& statement, const Row& parameters) {
  const std::vector<Row> rows = query(statement, parameters);
  return rows.empty() ? Value() : rows[0][0];
}

Transaction::Transaction(Connection& connection, Kind kind) : open_(&connection) {
  try {
    kind == Kind::kSnapshot ? connection.begin_snapshot() : connection.begin();
  } catch (...) {
    connection.roll_back();
    throw;
  }
}

Transaction::~Transaction() {
  if (open_) open_->roll_back();
}

void Transaction::commit() {
  open_->commit();
  open_ = nullptr;
}

std::string quote_name(std::string_view name) { return '"' + join(split(name, '"'), "\"\"") + '"'; }

std::string add_parameters(Row& parameters, const Row& values) {
  std::string placeholders;
  for (const Value& value : values) {
    parameters.push_back(value);
    placeholders += placeholders.empty() ? "$" : ", $";
    placeholders += std::to_string(parameters.size());
  }
  return placeholders;
}

}  // namespace filedge::sql
