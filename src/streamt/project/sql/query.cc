#include "streamt/project/sql/query.h"

#include <algorithm>

#include "base/text.h"
#include "streamt/project/sql/analyzer_internal.h"

namespace filedge::project::sql {

Query analyze(const std::vector<Token>& tokens, const InputColumns& columns_of) {
  return Analyzer(tokens, columns_of).run();
}

Query Analyzer::run() {
  Table table = query(nullptr);
  if (!cursor_.at_end()) cursor_.fail();
  result_.columns = std::move(table.fields);
  result_.group_key = std::move(table.group_key);
  return std::move(result_);
}

bool Analyzer::at_query(size_t ahead) const {
  const std::string& keyword = cursor_.peek(ahead).keyword;
  return keyword == "SELECT" || keyword == "WITH";
}

bool Analyzer::at_end_of_select() const {
  return cursor_.at_end() || cursor_.at_any({")", "]", "UNION", "INTERSECT", "EXCEPT"});
}

Table Analyzer::query(const Scope* outer) {
  const Cursor::Level level(cursor_);
  const std::map<std::string, Table> tables_outside = with_tables_;
  if (cursor_.take("WITH")) {
    do {
      const std::string& name = cursor_.expect_name();
      cursor_.expect("AS");
      with_tables_[name] = query_term(outer);
    } while (cursor_.take(","));
  }
  Table table = query_term(outer);
  while (cursor_.take_any({"UNION", "INTERSECT", "EXCEPT"})) {
    cursor_.take_any({"ALL", "DISTINCT"});
    const size_t offset = cursor_.peek().begin;
    Table other = query_term(outer);
    if (other.fields.size() != table.fields.size()) throw SyntaxError(offset, "its parts differ in their columns.");
    for (size_t i = 0; i < table.fields.size(); ++i) {
      table.fields[i].type = common_type(table.fields[i].type, other.fields[i].type);
      table.fields[i].origins.merge(other.fields[i].origins);
    }
    table.group_key.clear();
  }
  with_tables_ = tables_outside;
  return table;
}

Table Analyzer::query_term(const Scope* outer) {
  if (!cursor_.take("(")) return select(outer);
  Table table = query(outer);
  cursor_.expect(")");
  return table;
}

// Reads FROM first, since the select list before it depends on it.
Table Analyzer::select(const Scope* outer) {
  cursor_.expect("SELECT");
  cursor_.take_any({"DISTINCT", "ALL"});
  const size_t list_start = cursor_.position();
  skip_select_list();
  const size_t list_end = cursor_.position();
  Scope scope{.outer = outer};
  if (cursor_.take("FROM")) from_clause(scope);
  if (cursor_.take("WHERE")) expression(scope);
  if (!at_end_of_select() && !cursor_.at_any({"GROUP", "HAVING", "WINDOW", "QUALIFY", "ORDER", "LIMIT"}))
    cursor_.fail();
  const size_t rest = cursor_.position();

  Table output;
  Selected selected;
  cursor_.move_to(list_start);
  do {
    select_item(scope, output, selected);
  } while (cursor_.take(","));
  if (cursor_.position() != list_end) cursor_.fail();

  cursor_.move_to(rest);
  const Scope aliases{{output}, outer};
  scope.outer = &aliases;
  if (cursor_.take("GROUP")) output.group_key = group_by(scope, selected);
  skim(scope);
  return output;
}

void Analyzer::skip_select_list() {
  for (int depth = 0; !cursor_.at_end(); cursor_.next()) {
    if (depth == 0 && (cursor_.at("FROM") || at_end_of_select())) return;
    if (cursor_.at_any({"(", "["})) ++depth;
    if (cursor_.at_any({")", "]"})) --depth;
    if (cursor_.at("DISTINCT") && cursor_.peek(1).keyword == "FROM") cursor_.next();
  }
}

void Analyzer::select_item(const Scope& scope, Table& output, Selected& selected) {
  if (cursor_.peek(1).keyword == "." && cursor_.peek(2).keyword == "*") {
    const Table* table = find_table(scope);
    if (table == nullptr) cursor_.fail();
    select_all(*table, output);
    cursor_.next();
  } else if (cursor_.at("*")) {
    for (const Table& table : scope.tables) select_all(table, output);
    cursor_.next();
  } else {
    const size_t start = cursor_.position();
    Field field = expression(scope);
    field.offset = tokens_[start].begin;
    const std::string text = text_since(start);
    if (auto name = alias()) field.name = std::move(*name);
    selected.emplace(text, field.name);
    output.fields.push_back(std::move(field));
  }
}

void Analyzer::select_all(const Table& table, Table& output) {
  if (!table.open_input.empty()) {
    throw SyntaxError(cursor_.peek().begin,
                      "* stands for the columns of " + quote(table.open_input) + ", which declares none.");
  }
  for (const Field& field : table.fields) {
    result_.reads.insert(field.origins.begin(), field.origins.end());
    output.fields.push_back(field);
    output.fields.back().offset = cursor_.peek().begin;
  }
}

std::vector<std::string> Analyzer::group_by(const Scope& scope, const Selected& selected) {
  cursor_.expect("BY");
  std::vector<std::string> key;
  bool is_key = true;
  do {
    if (cursor_.at("GROUPING") && cursor_.peek(1).keyword == "SETS") cursor_.next();
    const size_t start = cursor_.position();
    const bool is_window = expression(scope).name == "window_end";
    // TUMBLE(…), ROLLUP(…) and their like are never selected, so they too leave no key.
    const auto found = selected.find(text_since(start));
    is_key = is_key && !is_window && found != selected.end();
    if (is_key && std::ranges::count(key, found->second) == 0) key.push_back(found->second);
  } while (cursor_.take(","));
  return is_key ? key : std::vector<std::string>();
}

std::string Analyzer::text_since(size_t start) const {
  std::string text;
  for (size_t i = start; i < cursor_.position(); ++i) text += tokens_[i].text + " ";
  return text;
}

}  // namespace filedge::project::sql
