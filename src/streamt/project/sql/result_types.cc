#include "streamt/project/sql/result_types.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/text.h"

namespace filedge::project::sql {
namespace {

using Kind = Type::Kind;
constexpr int kMostDigits = 38;

struct Family {
  std::string_view type;
  std::string_view functions;
};

constexpr Family kFixedTypes[] = {
    {"STRING",
     " BIN BTRIM CHR CONCAT CONCAT_WS CONVERT_TZ DATE_FORMAT DECODE FROM_BASE64 FROM_UNIXTIME HEX INITCAP JSON_ARRAY"
     " JSON_ARRAYAGG JSON_OBJECT JSON_OBJECTAGG JSON_QUERY JSON_QUOTE JSON_STRING JSON_UNQUOTE JSON_VALUE LEFT LISTAGG"
     " LOWER LPAD LTRIM MD5 OVERLAY PARSE_URL REGEXP_EXTRACT REGEXP_REPLACE REPEAT REPLACE REVERSE RIGHT RPAD RTRIM"
     " SHA1 SHA2 SHA224 SHA256 SHA384 SHA512 SPLIT_INDEX SUBSTR SUBSTRING TO_BASE64 TRANSLATE TRIM UPPER URL_DECODE"
     " URL_ENCODE UUID ARRAY_JOIN "},
    {"BOOLEAN", " ARRAY_CONTAINS ENDSWITH EXISTS IS_ALPHA IS_DECIMAL IS_DIGIT JSON_EXISTS REGEXP STARTSWITH "},
    {"INT", " ASCII CARDINALITY CHARACTER_LENGTH CHAR_LENGTH HASH_CODE INSTR LOCATE POSITION TIMESTAMPDIFF "},
    {"BIGINT",
     " COUNT DAYOFMONTH DAYOFWEEK DAYOFYEAR DENSE_RANK EXTRACT HOUR MINUTE MONTH QUARTER RANK ROW_NUMBER SECOND"
     " UNIX_TIMESTAMP WEEK YEAR "},
    {"DOUBLE", " ACOS ASIN ATAN ATAN2 COS DEGREES EXP LN LOG LOG10 LOG2 PI POWER RADIANS RAND SIN SQRT TAN "},
    {"DATE", " CURRENT_DATE TO_DATE "},
    {"TIME", " CURRENT_TIME LOCALTIME "},
    {"TIMESTAMP(3)",
     " HOP_END HOP_START LOCALTIMESTAMP SESSION_END SESSION_START TO_TIMESTAMP TUMBLE_END TUMBLE_START "},
    {"TIMESTAMP_LTZ(3)", " CURRENT_ROW_TIMESTAMP CURRENT_TIMESTAMP NOW PROCTIME TO_TIMESTAMP_LTZ "},
    {"ARRAY<STRING>", " SPLIT "},
};

constexpr std::string_view kLikeFirstArgument = " ABS FIRST_VALUE LAG LAST_VALUE LEAD MAX MIN NULLIF ";
constexpr std::string_view kLikeAllArguments = " COALESCE GREATEST IFNULL LEAST ";

Type as_decimal(const Type& type) {
  switch (type.kind) {
    case Kind::kTinyInt: return {Kind::kDecimal, 3};
    case Kind::kSmallInt: return {Kind::kDecimal, 5};
    case Kind::kInt: return {Kind::kDecimal, 10};
    case Kind::kBigInt: return {Kind::kDecimal, 19};
    default: return type;
  }
}

// Past 38 digits Flink gives up digits of the fraction, down to six.
Type fitted_decimal(int precision, int scale) {
  if (precision <= kMostDigits) return {Kind::kDecimal, precision, scale};
  return {Kind::kDecimal, kMostDigits, std::max(kMostDigits - (precision - scale), std::min(scale, 6))};
}

MaybeType decimal_arithmetic_type(char operation, const Type& left, const Type& right) {
  if (operation == '%') return std::nullopt;
  if (operation == '*') return fitted_decimal(left.precision + right.precision + 1, left.scale + right.scale);
  if (operation == '/') {
    const int scale = std::max(6, left.scale + right.precision + 1);
    return fitted_decimal(left.precision - left.scale + right.scale + scale, scale);
  }
  const int scale = std::max(left.scale, right.scale);
  return fitted_decimal(std::max(left.precision - left.scale, right.precision - right.scale) + scale + 1, scale);
}

MaybeType common_number_type(const Type& left, const Type& right) {
  const auto [narrow, wide] = std::minmax(left.kind, right.kind);
  if (wide == Kind::kFloat && narrow == Kind::kDecimal) return Type{Kind::kDouble};
  if (wide != Kind::kDecimal) return Type{wide};
  const Type a = as_decimal(left);
  const Type b = as_decimal(right);
  const int scale = std::max(a.scale, b.scale);
  const int precision = std::max(a.precision - a.scale, b.precision - b.scale) + scale;
  return precision <= kMostDigits ? MaybeType({Kind::kDecimal, precision, scale}) : std::nullopt;
}

// Unlike a CASE, these functions make a FLOAT of a DECIMAL that is followed by one.
MaybeType merged_type(const std::vector<Argument>& arguments) {
  MaybeType type = Type{Kind::kNull};
  for (const Argument& argument : arguments) {
    const bool becomes_float = type && type->kind == Kind::kDecimal && argument.type == Type{Kind::kFloat};
    type = becomes_float ? argument.type : common_type(type, argument.type);
  }
  return type;
}

MaybeType rounded_type(const Type& type, std::optional<int> places) {
  if (type.kind != Kind::kDecimal || (places && *places >= type.scale)) return type;
  if (!places) return std::nullopt;
  return Type{Kind::kDecimal, 1 + type.precision - type.scale + *places, *places};
}

MaybeType numeric_function_type(std::string_view name, const Type& type, const std::vector<Argument>& arguments) {
  const bool is_decimal = type.kind == Kind::kDecimal;
  if (name == "SUM") return is_decimal ? Type{Kind::kDecimal, kMostDigits, type.scale} : type;
  if (name == "AVG") return is_decimal ? Type{Kind::kDecimal, kMostDigits, std::max(6, type.scale)} : type;
  if (name == "ROUND") return rounded_type(type, arguments.size() > 1 ? arguments[1].literal : 0);
  if (name == "MOD" && arguments.size() == 2) return arithmetic_type('%', type, arguments[1].type);
  if (name == "FLOOR" || name == "CEIL" || name == "CEILING") return Type{type.kind, type.precision};
  if (!is_decimal && (name.starts_with("STDDEV") || name == "VAR_POP" || name == "VAR_SAMP")) return type;
  return std::nullopt;
}

}  // namespace

MaybeType number_type(std::string_view digits) {
  if (digits.find_first_of("eE") != std::string_view::npos) return Type{Kind::kDouble};
  const size_t point = digits.find('.');
  if (point == std::string_view::npos) {
    const std::optional<int64_t> value = number_from(digits);
    return value ? MaybeType(Type{value <= INT32_MAX ? Kind::kInt : Kind::kBigInt}) : std::nullopt;
  }
  if (digits.size() > kMostDigits) return std::nullopt;
  const int whole = static_cast<int>(point - std::min(digits.find_first_not_of('0'), point));
  const int scale = static_cast<int>(digits.size() - point - 1);
  return Type{Kind::kDecimal, std::max(whole, 1) + scale, scale};
}

MaybeType arithmetic_type(char operation, const MaybeType& left, const MaybeType& right) {
  if (!left || !right) return std::nullopt;
  if (right->kind == Kind::kInterval && (left->is_timestamp() || left->kind == Kind::kInterval)) return left;
  if (!left->is_number() || !right->is_number()) return std::nullopt;
  if (std::max(left->kind, right->kind) == Kind::kDecimal) {
    return decimal_arithmetic_type(operation, as_decimal(*left), as_decimal(*right));
  }
  if (operation == '%') return left->is_integer() && right->is_integer() ? right : std::nullopt;
  // Here Flink's planner ranks FLOAT and DOUBLE alike, and keeps the first.
  if (left->kind == Kind::kFloat && right->kind == Kind::kDouble) return left;
  return common_number_type(*left, *right);
}

MaybeType common_type(const MaybeType& left, const MaybeType& right) {
  if (!left || !right) return std::nullopt;
  if (left->kind == Kind::kNull) return right;
  if (right->kind == Kind::kNull || left == right) return left;
  if (left->is_number() && right->is_number()) return common_number_type(*left, *right);
  if (left->is_timestamp() && left->kind == right->kind) return left->precision > right->precision ? left : right;
  return std::nullopt;
}

MaybeType function_type(std::string_view name, const std::vector<Argument>& arguments) {
  const std::string word = " " + std::string(name) + " ";
  const auto among = [&](std::string_view functions) { return functions.find(word) != std::string_view::npos; };
  for (const Family& family : kFixedTypes) {
    if (among(family.functions)) return parse_type(family.type);
  }
  if (arguments.empty()) return std::nullopt;
  if (among(kLikeAllArguments)) return merged_type(arguments);
  if (name == "IF" && arguments.size() == 3) return common_type(arguments[1].type, arguments[2].type);
  if (const MaybeType& last = arguments.back().type; name == "TIMESTAMPADD" && last && last->is_timestamp())
    return last;

  const MaybeType& first = arguments[0].type;
  if (!first || among(kLikeFirstArgument)) return first;
  if (name == "ARRAY_AGG") return Type{.kind = Kind::kArray, .parts = {*first}};
  if (name == "COLLECT") return Type{.kind = Kind::kMultiset, .parts = {*first}};
  if (first->is_timestamp() && (name == "FLOOR" || name == "CEIL")) return first;
  return first->is_number() ? numeric_function_type(name, *first, arguments) : std::nullopt;
}

}  // namespace filedge::project::sql
