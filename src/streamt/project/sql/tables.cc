// The FROM clause, and finding columns in its tables.
#include <algorithm>

#include "base/text.h"
#include "streamt/project/sql/analyzer_internal.h"

namespace filedge::project::sql {
namespace {

using Kind = Type::Kind;

std::vector<std::string> names_in(const Scope& scope) {
  std::vector<std::string> names;
  for (const Table& table : scope.tables) {
    for (const Field& field : table.fields) names.push_back(field.name);
  }
  return names;
}

// The one input without declared columns to which an unknown name could belong.
const Table* lone_open_table(const Scope& scope) {
  const auto is_open = [](const Table& table) { return !table.open_input.empty(); };
  return std::ranges::count_if(scope.tables, is_open) == 1 ? &*std::ranges::find_if(scope.tables, is_open) : nullptr;
}

}  // namespace

void Analyzer::from_clause(Scope& scope) {
  const Cursor::Level level(cursor_);
  table_reference(scope);
  while (true) {
    while (cursor_.take_any({"INNER", "LEFT", "RIGHT", "FULL", "CROSS", "OUTER"})) {
      if (cursor_.at(",")) cursor_.fail();
    }
    if (!cursor_.take_any({"JOIN", ","})) return;
    table_reference(scope);
    if (cursor_.take_any({"ON", "USING"})) expression(scope);
  }
}

void Analyzer::table_reference(Scope& scope) {
  cursor_.take("LATERAL");
  Table table;
  if (cursor_.at("(") && !at_query(1) && cursor_.peek(1).keyword != "(") {
    cursor_.next();
    from_clause(scope);
    cursor_.expect(")");
    return;
  }
  if (cursor_.at("(")) {
    table = query_term(&scope);
  } else if (cursor_.take("TABLE")) {
    cursor_.expect("(");
    table = window_table(scope);
    cursor_.expect(")");
  } else if (cursor_.take("UNNEST")) {
    table = unnested_table(scope);
  } else {
    table = cursor_.peek(1).keyword == "(" ? window_table(scope) : named_table();
  }
  if (cursor_.take("FOR")) {
    for (const char* keyword : {"SYSTEM_TIME", "AS", "OF"}) cursor_.expect(keyword);
    operand(scope);
  }
  if (auto name = alias()) {
    table.alias = std::move(*name);
    table.named_after_input = false;
    if (cursor_.take("(")) rename_fields(table);
  }
  scope.tables.push_back(std::move(table));
}

Table Analyzer::named_table() {
  const Token& token = cursor_.next();
  if (token.is_input()) {
    Table table{.alias = token.text, .fields = columns_of_(token.text), .named_after_input = true};
    if (table.fields.empty()) table.open_input = token.text;
    return table;
  }
  const auto found = with_tables_.find(token.text);
  if (found != with_tables_.end()) return {.alias = token.text, .fields = found->second.fields};
  throw SyntaxError(token.begin, quote(token.text) + R"( is no table. Use {{ source("name") }} or {{ ref("name") }}.)");
}

Table Analyzer::window_table(const Scope& scope) {
  if (!cursor_.take_any({"TUMBLE", "HOP", "CUMULATE", "SESSION"})) cursor_.fail();
  cursor_.expect("(");
  if (cursor_.take("DATA")) cursor_.expect("=>");
  cursor_.take("TABLE");
  Table table = cursor_.at("(") ? query_term(&scope) : named_table();
  const std::vector<Value> arguments = skim({{table}});
  cursor_.expect(")");

  const auto time = std::ranges::find(arguments, "DESCRIPTOR", &Value::name);
  if (time == arguments.end()) cursor_.fail();
  table.fields.push_back({"window_start", Type{Kind::kTimestamp, 3}, time->origins});
  table.fields.push_back({"window_end", Type{Kind::kTimestamp, 3}, time->origins});
  table.fields.push_back({"window_time", time->type, time->origins});
  return {.fields = std::move(table.fields), .open_input = std::move(table.open_input)};
}

Table Analyzer::unnested_table(const Scope& scope) {
  const Value value = parenthesized(scope);
  if (!value.type || value.type->parts.empty()) cursor_.fail();
  const Type& element = value.type->parts[0];
  const Type& row = value.type->kind != Kind::kMap && element.kind == Kind::kRow ? element : *value.type;
  Table table;
  for (size_t i = 0; i < row.parts.size(); ++i) {
    table.fields.push_back({row.kind == Kind::kRow ? row.part_names[i] : "", row.parts[i], value.origins});
  }
  return table;
}

void Analyzer::rename_fields(Table& table) {
  for (Field& field : table.fields) {
    field.name = cursor_.expect_name();
    result_.reads.insert(field.origins.begin(), field.origins.end());
    cursor_.take(",");
  }
  cursor_.expect(")");
}

std::optional<std::string> Analyzer::alias() {
  if (cursor_.take("AS")) return cursor_.expect_name();
  const bool goes_on =
      cursor_.at_any({"FROM", "WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT", "JOIN", "INNER",
                      "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "ON", "USING", "WITH", "MATCH_RECOGNIZE"});
  if (goes_on || at_end_of_select() || !cursor_.peek().is_name()) return std::nullopt;
  return cursor_.next().text;
}

// Moves past "alias." if that is what comes next.
const Table* Analyzer::find_table(const Scope& scope) {
  if (cursor_.peek(1).keyword != ".") return nullptr;
  for (const Scope* level = &scope; level != nullptr; level = level->outer) {
    const auto found = std::ranges::find(level->tables, cursor_.peek().text, &Table::alias);
    if (found == level->tables.end()) continue;
    if (found->named_after_input) result_.input_qualifiers.insert(cursor_.position());
    cursor_.move_to(cursor_.position() + 2);
    return &*found;
  }
  return nullptr;
}

std::optional<Value> Analyzer::find_column(const Scope& scope, const std::string& name, const Table* only) {
  std::optional<Value> value;
  for (const Scope* level = &scope; level != nullptr && !value; level = level->outer) {
    // Every match counts as read: USING needs both, and Flink must see that a bare name is ambiguous.
    for (const Table& table : level->tables) {
      const auto found = std::ranges::find(table.fields, name, &Field::name);
      if (found == table.fields.end() || (only != nullptr && only != &table)) continue;
      if (!value) value = Value{{name, found->type}};
      value->origins.insert(found->origins.begin(), found->origins.end());
    }
  }
  if (value) result_.reads.insert(value->origins.begin(), value->origins.end());
  return value;
}

Value Analyzer::column(const Scope& scope) {
  const Table* table = find_table(scope);
  const size_t offset = cursor_.peek().begin;
  const std::string& name = cursor_.expect_name();
  if (auto value = find_column(scope, name, table)) return *value;

  const Table* open = table != nullptr ? table : lone_open_table(scope);
  if (open == nullptr || open->open_input.empty()) {
    throw UnknownColumn(offset,
                        "no input declares the column " + quote(name) + "." + did_you_mean(name, names_in(scope)));
  }
  result_.reads.insert({open->open_input, name});
  return {{name, Type{Kind::kString}, {{open->open_input, name}}}};
}

}  // namespace filedge::project::sql
