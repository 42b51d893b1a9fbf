#include "streamt/deploy/checks/assertions.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "base/time.h"
#include "streamt/deploy/checks/json_schema.h"

namespace filedge::deploy {
namespace {

using project::Assertion;
using project::Column;
using project::Stream;
using Type = project::sql::Type;
using Kind = Type::Kind;

// "a.b" is the column of that name or else, as in SQL, the field b of the column a.
const Column* column_behind(const Stream& stream, const std::string& name) {
  const Column* column = stream.find_column(name);
  return column != nullptr ? column : stream.find_column(name.substr(0, name.find('.')));
}

// Null for a missing one.
const Json* field_in(const Json& object, const std::string& name) {
  if (!object.is_object()) return nullptr;
  if (object.contains(name)) return &object[name];
  const size_t dot = name.find('.');
  if (dot == std::string::npos || !object.contains(name.substr(0, dot))) return nullptr;
  return field_in(object[name.substr(0, dot)], name.substr(dot + 1));
}

// Whole numbers stay exact. Fractions are rounded as the JSON parser rounds them, so that equal texts compare equal.
std::optional<long double> number_in(const std::string& text) {
  const char* end = text.data() + text.size();
  if (int64_t whole = 0; std::from_chars(text.data(), end, whole) == std::from_chars_result{end, std::errc()})
    return whole;
  if (double real = 0;
      std::from_chars(text.data(), end, real) == std::from_chars_result{end, std::errc()} && std::isfinite(real))
    return real;
  return std::nullopt;
}

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : dump_json(value); }

bool is_accepted(const Json& value, const std::vector<std::string>& accepted) {
  const std::string text = text_of(value);
  return std::ranges::any_of(accepted, [&](const std::string& candidate) {
    if (value.is_number()) return number_in(candidate) == number_in(text);
    return value.is_boolean() ? ascii_lower(candidate) == text : candidate == text;
  });
}

// What is wrong with a value that is not null, to follow its mention. Empty if nothing is.
std::string fault_of(const Json& value, const Assertion& assertion) {
  switch (assertion.kind) {
    case Assertion::Kind::kAcceptedValues:
      return is_accepted(value, assertion.values) ? "" : "is not an accepted value";
    case Assertion::Kind::kAcceptedType: {
      const bool is_of_type = project::is_json_type(assertion.type)
                                  ? has_json_type(value, assertion.type)
                                  : fits(value, project::sql::parse_type(assertion.type));
      return is_of_type ? "" : "is not of the type " + assertion.type;
    }
    case Assertion::Kind::kRange: {
      const auto number = number_in(text_of(value));
      if (!number) return "is not a number";
      if (!assertion.lowest.empty() && number < number_in(assertion.lowest)) return "is below " + assertion.lowest;
      return !assertion.highest.empty() && number > number_in(assertion.highest) ? "is above " + assertion.highest : "";
    }
    default: return "";
  }
}

std::vector<Violation> repeated_keys(const Assertion& assertion, const std::vector<Row>& rows) {
  std::vector<const Row*> in_time(rows.size());
  std::ranges::transform(rows, in_time.begin(), [](const Row& row) { return &row; });
  std::ranges::stable_sort(in_time, {}, &Row::timestamp_ms);

  std::vector<Violation> violations;
  std::unordered_map<std::string, const Row*> last_with_key;
  for (const Row* row : in_time) {
    Json key = Json::array();
    for (const std::string& column : assertion.columns) {
      if (const Json* value = field_in(row->value, column); value != nullptr && !value->is_null())
        key.push_back(*value);
    }
    if (key.size() < assertion.columns.size()) continue;
    const Row* earlier = std::exchange(last_with_key[dump_json(key)], row);
    if (earlier == nullptr || row->timestamp_ms - earlier->timestamp_ms > assertion.window_ms.value_or(INT64_MAX))
      continue;
    violations.push_back(
        {name_of(assertion.kind), join(assertion.columns, ", "), row->place,
         fmt::format("the key is also at partition {}, offset {}", earlier->place.partition, earlier->place.offset)});
  }
  if (static_cast<double>(violations.size()) <= assertion.tolerance * static_cast<double>(rows.size()))
    violations.clear();
  return violations;
}

Violation unknown_column(const Assertion& assertion, const Stream& stream, const std::string& name) {
  return {name_of(assertion.kind), name, std::nullopt,
          "there is no such column." + did_you_mean(name, stream.column_names())};
}

bool is_of_json_type(const Type& type, const std::string& word) {
  if (type.is_number()) return word == "number" || (word == "integer" && type.is_integer());
  if (type.kind == Kind::kBoolean) return word == "boolean";
  return word == (type.kind == Kind::kArray ? "array" : type.parts.empty() ? "string" : "object");
}

bool fits_number(const Json& value, const Type& type) {
  // Decimals often travel as strings, to keep their digits.
  const auto number = value.is_number() || type.kind == Kind::kDecimal ? number_in(text_of(value)) : std::nullopt;
  if (!number) return type.kind >= Kind::kFloat && (value == "NaN" || value == "Infinity" || value == "-Infinity");
  if (type.kind == Kind::kDecimal) return std::fabs(*number) < std::pow(10.0L, type.precision - type.scale);
  if (!type.is_integer()) return true;
  const int bits = 8 << (static_cast<int>(type.kind) - static_cast<int>(Kind::kTinyInt));
  const long double limit = std::ldexp(1.0L, bits - 1);
  return *number == std::floor(*number) && *number >= -limit && *number < limit;
}

}  // namespace

bool fits(const Json& value, const Type& type) {
  if (type.is_number()) return fits_number(value, type);
  if (type.is_timestamp()) return value.is_string() && parse_timestamp(value.get<std::string>()).has_value();
  switch (type.kind) {
    case Kind::kString: return value.is_string() || value.is_structured();
    case Kind::kBoolean: return value.is_boolean();
    case Kind::kDate: return value.is_string() && parse_timestamp(value.get<std::string>() + "T00:00:00").has_value();
    case Kind::kArray:
      return value.is_array() &&
             std::ranges::all_of(value, [&](const Json& item) { return item.is_null() || fits(item, type.parts[0]); });
    default: return type.parts.empty() ? value.is_string() : value.is_object();
  }
}

std::string mention(const Json& value, const Stream& stream, const std::string& column) {
  const Column* declared = column_behind(stream, column);
  const bool may_show = declared != nullptr && !declared->implied && !declared->masked && value.is_primitive() &&
                        declared->classification < project::Classification::kConfidential;
  if (!may_show) return "the value";
  return value.is_string() ? quote(value.get<std::string>()) : dump_json(value);
}

std::vector<Violation> evaluate(const Assertion& assertion, const Stream& stream, const std::vector<Row>& rows) {
  // A misspelt column is null everywhere, which most assertions would pass.
  for (const std::string& name : assertion.columns) {
    const auto has_field = [&](const Row& row) { return field_in(row.value, name) != nullptr; };
    const bool is_unknown =
        !rows.empty() && stream.find_column(name) == nullptr && std::ranges::none_of(rows, has_field);
    if (is_unknown && assertion.kind != Assertion::Kind::kNotNull) return {unknown_column(assertion, stream, name)};
  }
  if (assertion.kind == Assertion::Kind::kUniqueKey) return repeated_keys(assertion, rows);

  std::vector<Violation> violations;
  const std::string& column = assertion.columns[0];
  for (const Row& row : rows) {
    const auto add = [&](std::string problem) {
      violations.push_back({name_of(assertion.kind), column, row.place, std::move(problem)});
    };
    const Json* value = field_in(row.value, column);
    if (value == nullptr || value->is_null()) {
      if (assertion.kind == Assertion::Kind::kNotNull)
        add(value == nullptr ? "the field is missing" : "the value is null");
    } else if (const std::string fault = fault_of(*value, assertion); !fault.empty()) {
      add(mention(*value, stream, column) + " " + fault);
    }
  }
  return violations;
}

std::vector<Violation> evaluate_on_columns(const Assertion& assertion, const Stream& stream) {
  std::vector<Violation> violations;
  for (const std::string& name : assertion.columns) {
    if (column_behind(stream, name) == nullptr) violations.push_back(unknown_column(assertion, stream, name));
    const Column* column = stream.find_column(name);
    if (column == nullptr || assertion.kind != Assertion::Kind::kAcceptedType) continue;
    const Type type = stream.type_in_sql(*column);
    const bool is_accepted = project::is_json_type(assertion.type)
                                 ? is_of_json_type(type, assertion.type)
                                 : type.kind == project::sql::parse_type(assertion.type).kind;
    if (!is_accepted) {
      violations.push_back(
          {name_of(assertion.kind), name, std::nullopt, "the column is " + type.to_sql() + ", not " + assertion.type});
    }
  }
  return violations;
}

}  // namespace filedge::deploy
