#include <algorithm>

#include "streamt/project/sql/analyzer_internal.h"

namespace filedge::project::sql {
namespace {

using Kind = Type::Kind;

// How tightly operators bind.
enum Strength { kNotAnOperator = -1, kLogic, kComparison, kSum, kProduct };

constexpr std::string_view kTimeUnits =
    " CENTURY DAY DAYS DECADE DOW DOY EPOCH HOUR HOURS ISODOW ISOYEAR MICROSECOND MILLENNIUM MILLISECOND MINUTE MINUTES"
    " MONTH MONTHS NANOSECOND QUARTER SECOND SECONDS WEEK WEEKS YEAR YEARS ";

// Words that stand between the expressions of a call, a window or a closing clause.
constexpr std::string_view kJoiningWords =
    " ABSENT ALL AND ARRAY AS ASC BETWEEN BOTH BY CONDITIONAL CURRENT DEFAULT DESC DISTINCT EMPTY ERROR FIRST FOLLOWING"
    " FOR FORMAT FROM HAVING JSON KEY LAST LEADING LIMIT NULLS OBJECT OFFSET ON ORDER PARTITION PLACING PRECEDING"
    " QUALIFY RANGE ROW ROWS TO TRAILING UNBOUNDED UNCONDITIONAL UNKNOWN VALUE WHERE WITH WITHOUT WRAPPER ";

bool is_among(const Token& token, std::string_view words) {
  return token.kind == Token::Kind::kWord && words.find(" " + token.keyword + " ") != std::string_view::npos;
}

Strength strength_at(const Cursor& cursor) {
  if (cursor.at_any({"OR", "AND"})) return kLogic;
  if (cursor.at_any(
          {"=", "<>", "!=", "<", "<=", ">", ">=", "IS", "NOT", "IN", "BETWEEN", "LIKE", "SIMILAR", "ESCAPE"})) {
    return kComparison;
  }
  if (cursor.at_any({"+", "-"})) return kSum;
  return cursor.at_any({"*", "/", "%", "||"}) ? kProduct : kNotAnOperator;
}

// A nameless value of `type`, made from `parts`.
Value derived(MaybeType type, const std::vector<Value>& parts) {
  Value value{{.type = std::move(type)}};
  for (const Value& part : parts) value.origins.insert(part.origins.begin(), part.origins.end());
  return value;
}

MaybeType type_of_row_field(const MaybeType& row, const std::string& name) {
  if (!row) return std::nullopt;
  const auto found = std::ranges::find(row->part_names, name);
  return found == row->part_names.end() ? MaybeType() : row->parts[found - row->part_names.begin()];
}

}  // namespace

Value Analyzer::expression(const Scope& scope, int weakest) {
  Value left = operand(scope);
  for (Strength strength = strength_at(cursor_); strength >= weakest; strength = strength_at(cursor_)) {
    if (strength == kComparison) {
      comparison(scope, left);
      continue;
    }
    const std::string& symbol = cursor_.next().keyword;
    const Value right = expression(scope, strength + 1);
    MaybeType type = arithmetic_type(symbol[0], left.type, right.type);
    if (symbol == "||") type = Type{Kind::kString};
    left = derived(strength == kLogic ? Type{Kind::kBoolean} : type, {left, right});
  }
  return left;
}

// The AND of a BETWEEN is left to be read as any other: the type comes out the same.
void Analyzer::comparison(const Scope& scope, Value& left) {
  left = derived(Type{Kind::kBoolean}, {left});
  if (cursor_.take("IS")) {
    cursor_.take("NOT");
    if (cursor_.take("JSON")) {
      cursor_.take_any({"VALUE", "OBJECT", "ARRAY", "SCALAR"});
      return;
    }
    if (cursor_.take_any({"NULL", "TRUE", "FALSE", "UNKNOWN"})) return;
    cursor_.expect("DISTINCT");
  }
  cursor_.take("NOT");
  cursor_.next();
  cursor_.take_any({"TO", "SYMMETRIC", "ASYMMETRIC"});
  left = derived(left.type, {left, expression(scope, kSum)});
}

Value Analyzer::operand(const Scope& scope) {
  const Cursor::Level level(cursor_);
  if (cursor_.take("NOT")) return derived(Type{Kind::kBoolean}, {expression(scope, kComparison)});
  if (cursor_.take_any({"-", "+"})) {
    const Value value = operand(scope);
    return derived(value.type, {value});
  }
  Value value = simple_operand(scope);
  while (true) {
    if (cursor_.take(".")) {
      value.name = cursor_.expect_name();
      value.type = type_of_row_field(value.type, value.name);
    } else if (cursor_.take("[")) {
      const bool known = value.type && (value.type->kind == Kind::kArray || value.type->kind == Kind::kMap);
      value = derived(known ? value.type->parts.back() : MaybeType(), {value, expression(scope)});
      cursor_.expect("]");
    } else {
      return value;
    }
  }
}

Value Analyzer::simple_operand(const Scope& scope) {
  if (auto value = literal()) return *value;
  if (cursor_.at("(")) return parenthesized(scope);
  if (cursor_.take("CASE")) return case_expression(scope);
  if (cursor_.at_any({"ARRAY", "MAP"}) && cursor_.peek(1).keyword == "[") return collection(scope);
  if (cursor_.peek().is_name() && cursor_.peek(1).keyword == "(") return call(scope);
  if (cursor_.at_any({"CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP"})) {
    const Token& word = cursor_.next();
    return {{word.keyword, function_type(word.keyword, {})}};
  }
  if (cursor_.at_any({"FROM", "SELECT", "WHERE"})) cursor_.fail();
  return column(scope);
}

std::optional<Value> Analyzer::literal() {
  const auto of_type = [](MaybeType type) { return Value{{.type = std::move(type)}}; };
  const Token& token = cursor_.peek();
  if (cursor_.take("NULL")) return of_type(Type{Kind::kNull});
  if (cursor_.take_any({"TRUE", "FALSE"})) return of_type(Type{Kind::kBoolean});
  if (token.kind == Token::Kind::kString) {
    cursor_.next();
    return of_type(Type{Kind::kString});
  }
  if (token.kind == Token::Kind::kNumber) {
    Value value = of_type(number_type(cursor_.next().text));
    if (value.type == Type{Kind::kInt}) value.literal = std::stoi(token.text);
    return value;
  }

  if (cursor_.peek(1).kind != Token::Kind::kString) return std::nullopt;
  if (!cursor_.take_any({"DATE", "TIME", "TIMESTAMP", "INTERVAL", "X"})) return std::nullopt;
  const std::string& text = cursor_.next().text;
  if (token.keyword == "INTERVAL") {
    while (is_among(cursor_.peek(), kTimeUnits) || cursor_.at("TO")) {
      cursor_.next();
      if (cursor_.at("(")) parenthesized({});
    }
    return of_type(Type{Kind::kInterval});
  }
  Type type = token.keyword == "X" ? Type{Kind::kBytes} : parse_type(token.keyword);
  const size_t point = text.find('.');
  type.precision = point == std::string::npos ? 0 : static_cast<int>(std::min<size_t>(text.size() - point - 1, 9));
  return of_type(type);
}

Value Analyzer::parenthesized(const Scope& scope) {
  cursor_.expect("(");
  std::vector<Value> values;
  if (at_query()) {
    for (Field& field : query(&scope).fields) values.push_back({std::move(field)});
  } else {
    values = skim(scope);
  }
  cursor_.expect(")");
  return values.size() == 1 ? values[0] : derived(std::nullopt, values);
}

Value Analyzer::case_expression(const Scope& scope) {
  std::vector<Value> parts;
  MaybeType type = Type{Kind::kNull};
  while (!cursor_.take("END")) {
    const bool is_result = cursor_.take_any({"THEN", "ELSE"});
    cursor_.take_any({"WHEN", ","});
    parts.push_back(expression(scope));
    if (is_result) type = common_type(type, parts.back().type);
  }
  return derived(type, parts);
}

Value Analyzer::collection(const Scope& scope) {
  const bool is_map = cursor_.next().keyword == "MAP";
  cursor_.expect("[");
  const std::vector<Value> values = skim(scope);
  cursor_.expect("]");
  Type type{.kind = is_map ? Kind::kMap : Kind::kArray, .parts = std::vector(is_map ? 2 : 1, Type{Kind::kNull})};
  for (size_t i = 0; i < values.size(); ++i) {
    Type& part = type.parts[i % type.parts.size()];
    const MaybeType common = common_type(part, values[i].type);
    if (!common) return derived(std::nullopt, values);
    part = *common;
  }
  return derived(type, values);
}

Value Analyzer::call(const Scope& scope) {
  const std::string& name = cursor_.next().keyword;
  if (name == "DESCRIPTOR" || name == "EXISTS") {
    Value value = parenthesized(scope);
    if (name == "EXISTS") return derived(Type{Kind::kBoolean}, {value});
    value.name = name;
    return value;
  }
  cursor_.expect("(");
  const bool is_cast = name == "CAST" || name == "TRY_CAST";
  std::vector<Value> values = is_cast ? std::vector{expression(scope)} : skim(scope);
  std::vector<Argument> arguments;
  arguments.reserve(values.size());
  for (const Value& value : values) arguments.push_back({value.type, value.literal});
  MaybeType type = function_type(name, arguments);
  if (cursor_.take_any({"AS", "RETURNING"})) type = parse_type(cursor_);
  skim(scope);
  cursor_.expect(")");

  if (cursor_.take("FILTER")) values.push_back(parenthesized(scope));
  if (cursor_.take_any({"IGNORE", "RESPECT"})) cursor_.expect("NULLS");
  if (cursor_.take("OVER")) {
    if (cursor_.at("(")) {
      parenthesized(scope);
    } else {
      cursor_.expect_name();
    }
  }
  return derived(type, values);
}

std::vector<Value> Analyzer::skim(const Scope& scope) {
  std::vector<Value> values;
  while (!at_end_of_select() && !cursor_.at("RETURNING")) {
    const Token& token = cursor_.peek();
    const std::string& following = cursor_.peek(1).keyword;
    if (cursor_.take_any({",", "*", ":", "WINDOW"})) continue;
    if (following == "=>" || (following == "AS" && cursor_.peek(2).keyword == "(")) {
      cursor_.move_to(cursor_.position() + 2);  // the name of an argument or a window
      continue;
    }
    const bool is_call =
        following == "[" || (following == "(" && (token.keyword == "ROW" || is_among(token, kTimeUnits)));
    const bool is_keyword = is_among(token, kJoiningWords) || is_among(token, kTimeUnits);
    if (is_keyword && !is_call && following != "." && !find_column(scope, token.text, nullptr)) {
      cursor_.next();
    } else {
      values.push_back(expression(scope));
    }
  }
  return values;
}

}  // namespace filedge::project::sql
