// A recursive-descent reader of queries. It builds no tree: each rule returns the columns or the value it stands for.
#pragma once

#include <map>

#include "streamt/project/sql/query.h"
#include "streamt/project/sql/result_types.h"

namespace filedge::project::sql {

struct Table {
  std::string alias;
  std::vector<Field> fields;
  std::string open_input;  // the input behind it, when that has no declared columns
  bool named_after_input = false;
  std::vector<std::string> group_key;
};

struct Scope {
  std::vector<Table> tables;
  const Scope* outer = nullptr;
};

struct Value : Field {
  std::optional<int> literal;
};

class Analyzer {
 public:
  Analyzer(const std::vector<Token>& tokens, const InputColumns& columns_of)
      : tokens_(tokens), cursor_(tokens), columns_of_(columns_of) {}

  Query run();

 private:
  // Output names by the text of their expressions.
  using Selected = std::map<std::string, std::string>;

  // query.cc
  bool at_query(size_t ahead = 0) const;
  bool at_end_of_select() const;
  Table query(const Scope* outer);
  Table query_term(const Scope* outer);
  Table select(const Scope* outer);
  void skip_select_list();
  void select_item(const Scope& scope, Table& output, Selected& selected);
  void select_all(const Table& table, Table& output);
  std::vector<std::string> group_by(const Scope& scope, const Selected& selected);
  std::string text_since(size_t start) const;

  // tables.cc
  void from_clause(Scope& scope);
  void table_reference(Scope& scope);
  Table named_table();
  Table window_table(const Scope& scope);
  Table unnested_table(const Scope& scope);
  void rename_fields(Table& table);
  std::optional<std::string> alias();
  Value column(const Scope& scope);
  std::optional<Value> find_column(const Scope& scope, const std::string& name, const Table* only);
  const Table* find_table(const Scope& scope);

  // expressions.cc
  Value expression(const Scope& scope, int weakest = 0);
  void comparison(const Scope& scope, Value& left);
  Value operand(const Scope& scope);
  Value simple_operand(const Scope& scope);
  std::optional<Value> literal();
  Value parenthesized(const Scope& scope);
  Value case_expression(const Scope& scope);
  Value collection(const Scope& scope);
  Value call(const Scope& scope);
  // Reads expressions and the keywords between them, up to the end of the parentheses or of the SELECT.
  std::vector<Value> skim(const Scope& scope);

  const std::vector<Token>& tokens_;
  Cursor cursor_;
  const InputColumns& columns_of_;
  std::map<std::string, Table> with_tables_;
  Query result_;
};

}  // namespace filedge::project::sql
