#include "streamt/project/sql/type.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "streamt/project/sql/tokens.h"

namespace filedge::project::sql {
namespace {

using Kind = Type::Kind;

struct Spelling {
  std::string_view word;
  Kind kind;
};

// The first spelling of each kind is the one we write.
constexpr Spelling kSpellings[] = {
    {"STRING", Kind::kString},   {"VARCHAR", Kind::kString},      {"CHAR", Kind::kString},
    {"BOOLEAN", Kind::kBoolean}, {"BYTES", Kind::kBytes},         {"VARBINARY", Kind::kBytes},
    {"BINARY", Kind::kBytes},    {"TINYINT", Kind::kTinyInt},     {"SMALLINT", Kind::kSmallInt},
    {"INT", Kind::kInt},         {"INTEGER", Kind::kInt},         {"BIGINT", Kind::kBigInt},
    {"DECIMAL", Kind::kDecimal}, {"DEC", Kind::kDecimal},         {"NUMERIC", Kind::kDecimal},
    {"FLOAT", Kind::kFloat},     {"DOUBLE", Kind::kDouble},       {"DATE", Kind::kDate},
    {"TIME", Kind::kTime},       {"TIMESTAMP", Kind::kTimestamp}, {"TIMESTAMP_LTZ", Kind::kTimestampLtz},
    {"ARRAY", Kind::kArray},     {"MULTISET", Kind::kMultiset},   {"MAP", Kind::kMap},
    {"ROW", Kind::kRow},
};

Kind parse_kind(Cursor& cursor) {
  const Token& token = cursor.next();
  const auto* found = std::ranges::find(kSpellings, token.keyword, &Spelling::word);
  if (found != std::end(kSpellings)) return found->kind;
  std::vector<std::string> words;
  for (const Spelling& spelling : kSpellings) words.emplace_back(spelling.word);
  const std::string suggestion = token.keyword == "LONG" ? " Did you mean 'BIGINT'?" : did_you_mean(token.text, words);
  throw SyntaxError(token.begin, quote(token.text) + " is not a type of Flink SQL." + suggestion);
}

int parse_size(Cursor& cursor, int lowest, int highest) {
  const Token& token = cursor.next();
  if (const auto size = number_from<int>(token.text); size && size >= lowest && size <= highest) return *size;
  throw SyntaxError(token.begin, fmt::format("{} must be from {} to {}.", quote(token.text), lowest, highest));
}

void parse_sizes(Cursor& cursor, Type& type) {
  if (type.kind == Kind::kDecimal) {
    type.precision = parse_size(cursor, 1, 38);
    type.scale = cursor.take(",") ? parse_size(cursor, 0, type.precision) : 0;
  } else if (type.is_timestamp() || type.kind == Kind::kTime) {
    type.precision = parse_size(cursor, 0, 9);
  } else if (type.kind == Kind::kString || type.kind == Kind::kBytes) {
    parse_size(cursor, 1, INT32_MAX);
  } else {
    cursor.fail();
  }
  cursor.expect(")");
}

void parse_parts(Cursor& cursor, const BareTypes& bare, Type& type) {
  const bool round = type.kind == Kind::kRow && cursor.take("(");
  if (!round) cursor.expect("<");
  do {
    if (type.kind == Kind::kRow) type.part_names.push_back(cursor.expect_name());
    type.parts.push_back(parse_type(cursor, bare));
  } while ((type.kind == Kind::kRow || (type.kind == Kind::kMap && type.parts.size() == 1)) && cursor.take(","));
  if (type.kind == Kind::kMap && type.parts.size() == 1) cursor.fail();
  cursor.expect(round ? ")" : ">");
}

void parse_time_zone(Cursor& cursor, Type& type) {
  if (cursor.take("WITH")) {
    cursor.expect("LOCAL");
    type.kind = Kind::kTimestampLtz;
  } else if (!cursor.take("WITHOUT")) {
    return;
  }
  cursor.expect("TIME");
  cursor.expect("ZONE");
}

}  // namespace

bool Type::is_like(const Type& other) const {
  return kind == other.kind || (is_number() && other.is_number()) || (is_timestamp() && other.is_timestamp());
}

std::string Type::to_sql() const {
  if (kind == Kind::kInterval) return "INTERVAL";
  if (kind == Kind::kNull) return "NULL";
  const std::string_view word = std::ranges::find(kSpellings, kind, &Spelling::kind)->word;
  if (kind == Kind::kDecimal) return fmt::format("{}({}, {})", word, precision, scale);
  if (is_timestamp() || (kind == Kind::kTime && precision > 0)) return fmt::format("{}({})", word, precision);
  if (parts.empty()) return std::string(word);
  std::vector<std::string> inside;
  inside.reserve(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    inside.push_back((kind == Kind::kRow ? quote_name(part_names[i]) + " " : "") + parts[i].to_sql());
  }
  return fmt::format("{}<{}>", word, join(inside, ", "));
}

Type parse_type(Cursor& cursor, const BareTypes& bare) {
  const Cursor::Level level(cursor);
  Type type{parse_kind(cursor)};
  if (type.kind == Kind::kDouble) cursor.take("PRECISION");
  if (type.kind == Kind::kDecimal) type = {Kind::kDecimal, bare.decimal_precision, bare.decimal_scale};
  if (type.is_timestamp()) type.precision = bare.timestamp_precision;

  if (type.kind >= Kind::kArray) {
    parse_parts(cursor, bare, type);
  } else if (cursor.take("(")) {
    parse_sizes(cursor, type);
  }
  if (type.kind == Kind::kTimestamp) parse_time_zone(cursor, type);
  if (cursor.take("NOT")) cursor.expect("NULL");
  if (cursor.take("ARRAY")) return {.kind = Kind::kArray, .parts = {std::move(type)}};
  return type;
}

Type parse_type(std::string_view text, const BareTypes& bare) {
  const std::vector<Token> tokens = tokenize(text);
  Cursor cursor(tokens);
  Type type = parse_type(cursor, bare);
  if (!cursor.at_end()) cursor.fail();
  return type;
}

}  // namespace filedge::project::sql
