// Works out, without Flink, which columns a query gives and which it reads.
#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "streamt/project/sql/tokens.h"
#include "streamt/project/sql/type.h"

namespace filedge::project::sql {

// A column of a source or a model.
struct Origin {
  std::string stream;
  std::string column;

  auto operator<=>(const Origin&) const = default;
};

struct Field {
  std::string name;          // empty for an expression without AS
  std::optional<Type> type;  // absent rather than guessed
  std::set<Origin> origins;
  size_t offset = 0;  // where the query selects it
};

struct Query {
  std::vector<Field> columns;
  std::set<Origin> reads;
  // The columns that tell its rows apart, when it groups without a window and so keeps revising them.
  std::vector<std::string> group_key;
  // Tokens that stand for an input by its name, as `orders` does in `orders.id`.
  std::set<size_t> input_qualifiers;
};

class UnknownColumn : public SyntaxError {
 public:
  using SyntaxError::SyntaxError;
};

// The columns of the source or model of that name. One with none has whatever STRING columns are asked of it.
using InputColumns = std::function<std::vector<Field>(const std::string& name)>;

// Throws UnknownColumn, or SyntaxError for SQL that it cannot follow, which Flink may still accept.
Query analyze(const std::vector<Token>& tokens, const InputColumns& columns_of);

}  // namespace filedge::project::sql
