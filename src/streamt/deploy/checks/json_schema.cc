#include "streamt/deploy/checks/json_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/text.h"

namespace filedge::deploy {
namespace {

// A schema may refer to itself without reading any deeper into the value, and in several ways at once.
constexpr int kDeepest = 500;
constexpr int64_t kMostSteps = 5'000'000;

// These compare whatever the order of an object's keys, and 1 equals 1.0.
using Unordered = nlohmann::json;

size_t characters_in(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

// Its digits as they were written, without their sign and their last zeros, and the power of ten that goes with them.
std::pair<uint64_t, int> decimal_of(const Json& number) {
  std::string text = number.is_number_float() ? fmt::format("{}", number.get<double>()) : number.dump();
  const size_t e = std::min(text.find('e'), text.size());
  int exponent = e < text.size() ? std::stoi(text.substr(e + 1)) : 0;
  text.resize(e);
  if (const size_t point = text.find('.'); point != std::string::npos) exponent -= static_cast<int>(e - point - 1);
  std::erase_if(text, [](char c) { return c == '.' || c == '-'; });
  uint64_t digits = number_from<uint64_t>(text).value();
  for (; digits != 0 && digits % 10 == 0; digits /= 10) ++exponent;
  return {digits, exponent};
}

// In decimal, where 19.99 is a multiple of 0.01.
bool is_multiple(const Json& value, const Json& factor) {
  const auto [digits, exponent] = decimal_of(value);
  const auto [divisor, lowest] = decimal_of(factor);
  if (divisor == 0) throw NotCheckable("the schema's 'multipleOf' is 0");
  unsigned __int128 rest = digits % divisor;
  for (int power = lowest; power < exponent; ++power) rest = rest * 10 % divisor;
  return digits == 0 || (exponent >= lowest && rest == 0);
}

bool holds_of_number(const std::string& keyword, const Json& value, const Json& schema) {
  const Json& bound = schema[keyword];
  if (!bound.is_number()) return true;
  // Draft 4 has flags in place of exclusive bounds.
  const auto is_set = [&](const char* flag) { return schema.contains(flag) && schema[flag] == true; };
  if (keyword == "minimum") return is_set("exclusiveMinimum") ? value > bound : value >= bound;
  if (keyword == "maximum") return is_set("exclusiveMaximum") ? value < bound : value <= bound;
  if (keyword == "exclusiveMinimum") return value > bound;
  if (keyword == "exclusiveMaximum") return value < bound;
  return keyword != "multipleOf" || is_multiple(value, bound);
}

bool has_size(const std::string& keyword, const Json& schema, const char* measure, size_t size) {
  if (!keyword.starts_with('m') || keyword.size() < 3 || keyword.substr(3) != measure) return true;
  return keyword.starts_with("min") ? Json(size) >= schema[keyword] : Json(size) <= schema[keyword];
}

// ECMAScript's `.` and `\s` know more line ends and spaces than RE2's, and it spells characters by number differently.
std::string for_re2(const std::string& pattern) {
  constexpr std::string_view kSpaces = R"(\s\v\p{Zs}\x{2028}\x{2029}\x{FEFF})";
  std::string result;
  bool is_in_class = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    const char escaped = c == '\\' && i + 1 < pattern.size() ? pattern[++i] : '\0';
    if (escaped == 'u') {
      result += "\\x{" + pattern.substr(i + 1, 4) + "}";
      i += 4;
    } else if (escaped == 's' && is_in_class) {
      result += kSpaces;
    } else if ((escaped == 's' || escaped == 'S') && !is_in_class) {
      result += fmt::format("[{}{}]", escaped == 'S' ? "^" : "", kSpaces);
    } else if (escaped != '\0') {
      result += {c, escaped};
    } else {
      is_in_class = c == '[' || (is_in_class && c != ']');
      result += c == '.' && !is_in_class ? R"([^\n\r\x{2028}\x{2029}])" : std::string(1, c);
    }
  }
  return result;
}

}  // namespace

bool has_json_type(const Json& value, const std::string& type) {
  if (type != "integer") return type == value.type_name();
  return value.is_number() && std::floor(value.get<double>()) == value.get<double>();
}

std::optional<JsonSchema::Fault> JsonSchema::check(const Json& value) {
  depth_ = 0;
  steps_ = 0;
  try {
    return check(value, documents_.root());
  } catch (const Json::exception&) {
    throw NotCheckable("a keyword of the schema has a value of the wrong kind");
  }
}

std::optional<JsonSchema::Fault> JsonSchema::check(const Json& value, const Json& schema) {
  if (schema.is_boolean()) return schema == true ? std::nullopt : std::optional(Fault{"", "false"});
  if (!schema.is_object()) throw NotCheckable("a part of the schema is neither an object nor a boolean");
  if (++depth_ > kDeepest || ++steps_ > kMostSteps) throw NotCheckable("the schema's references lead on too far");
  std::optional<Fault> fault;
  const bool is_reference = schema.contains("$ref");
  if (is_reference) fault = check(value, documents_.target_of(schema));
  if (!fault && (!is_reference || documents_.heeds_siblings_of_references())) fault = check_keywords(value, schema);
  --depth_;
  return fault;
}

std::optional<JsonSchema::Fault> JsonSchema::check_keywords(const Json& value, const Json& schema) {
  for (const auto& [keyword, argument] : schema.items()) {
    if (!holds(keyword, value, schema)) return Fault{"", keyword};
  }
  return value.is_object() ? check_properties(value, schema) : std::nullopt;
}

std::optional<JsonSchema::Fault> JsonSchema::check_properties(const Json& object, const Json& schema) {
  for (const Json& name : schema.value("required", Json())) {
    if (!object.contains(name.get<std::string>())) return Fault{name, "required"};
  }
  for (const auto& [name, value] : object.items()) {
    bool is_described = schema.contains("properties") && schema["properties"].contains(name);
    if (const auto fault = is_described ? check(value, schema["properties"][name]) : std::nullopt)
      return Fault{fault->path.empty() ? name : name + "." + fault->path, fault->keyword};
    if (const auto patterns = schema.find("patternProperties"); patterns != schema.end()) {
      for (const auto& [pattern, rule] : patterns->items()) {
        if (!matches(pattern, name)) continue;
        is_described = true;
        if (!passes(value, rule)) return Fault{"", "patternProperties"};
      }
    }
    if (!is_described && schema.contains("additionalProperties") && !passes(value, schema["additionalProperties"]))
      return Fault{"", "additionalProperties"};
  }
  return std::nullopt;
}

bool JsonSchema::holds(const std::string& keyword, const Json& value, const Json& schema) {
  const Json& argument = schema[keyword];
  const auto is_passed = [&](const Json& rule) { return passes(value, rule); };
  const auto is_equal = [&](const Json& other) { return Unordered(other) == Unordered(value); };
  if (keyword == "type")
    return std::ranges::any_of(argument, [&](const Json& word) { return has_json_type(value, word); });
  if (keyword == "enum") return std::ranges::any_of(argument, is_equal);
  if (keyword == "const") return is_equal(argument);
  if (keyword == "allOf") return std::ranges::all_of(argument, is_passed);
  if (keyword == "anyOf") return std::ranges::any_of(argument, is_passed);
  if (keyword == "oneOf") return std::ranges::count_if(argument, is_passed) == 1;
  if (keyword == "not") return !is_passed(argument);
  if (keyword == "then" || keyword == "else")
    return !schema.contains("if") || is_passed(schema["if"]) != (keyword == "then") || is_passed(argument);
  if (keyword == "$dynamicRef" || keyword == "$recursiveRef" || (keyword == "unevaluatedItems" && value.is_array()) ||
      (keyword == "unevaluatedProperties" && value.is_object())) {
    throw NotCheckable("streamt does not evaluate " + quote(keyword));
  }
  if (value.is_number()) return holds_of_number(keyword, value, schema);
  if (value.is_array()) return holds_of_array(keyword, value, schema);
  if (value.is_object()) return holds_of_object(keyword, value, schema);
  if (!value.is_string()) return true;
  const auto& text = value.get_ref<const std::string&>();
  return keyword == "pattern" ? matches(argument, text) : has_size(keyword, schema, "Length", characters_in(text));
}

bool JsonSchema::holds_of_array(const std::string& keyword, const Json& array, const Json& schema) {
  const Json& argument = schema[keyword];
  const auto is_passed = [&](const Json& item) { return passes(item, argument); };
  const auto all_after = [&](size_t count) { return std::ranges::all_of(array | std::views::drop(count), is_passed); };
  const auto listed = [&](const char* key) { return schema.contains(key) && schema[key].is_array(); };
  if ((keyword == "items" || keyword == "prefixItems") && argument.is_array()) {
    for (size_t i = 0; i < std::min(array.size(), argument.size()); ++i) {
      if (!passes(array[i], argument[i])) return false;
    }
    return true;
  }
  if (keyword == "items") return all_after(listed("prefixItems") ? schema["prefixItems"].size() : 0);
  if (keyword == "additionalItems") return !listed("items") || all_after(schema["items"].size());
  if (keyword == "contains") {
    const Json count = std::ranges::count_if(array, is_passed);
    return count >= schema.value("minContains", Json(1)) && count <= schema.value("maxContains", count);
  }
  if (keyword == "uniqueItems")
    return argument != true || std::set<Unordered>(array.begin(), array.end()).size() == array.size();
  return has_size(keyword, schema, "Items", array.size());
}

bool JsonSchema::holds_of_object(const std::string& keyword, const Json& object, const Json& schema) {
  const Json& argument = schema[keyword];
  if (keyword == "propertyNames") {
    for (const auto& [name, value] : object.items()) {
      if (!passes(name, argument)) return false;
    }
  }
  if (keyword == "dependencies" || keyword == "dependentRequired" || keyword == "dependentSchemas") {
    const auto is_there = [&](const Json& name) { return object.contains(name.get<std::string>()); };
    for (const auto& [name, need] : argument.items()) {
      if (object.contains(name) && !(need.is_array() ? std::ranges::all_of(need, is_there) : passes(object, need)))
        return false;
    }
  }
  return has_size(keyword, schema, "Properties", object.size());
}

bool JsonSchema::matches(const std::string& pattern, const std::string& text) {
  const auto [entry, is_new] = patterns_.try_emplace(pattern);
  if (is_new) entry->second = format::compile_regex(for_re2(pattern));
  if (entry->second.is_in) return entry->second.is_in(text);
  throw NotCheckable(fmt::format("RE2 cannot take the pattern {}: {}", quote(pattern), printable(entry->second.error)));
}

}  // namespace filedge::deploy
