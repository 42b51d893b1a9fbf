#include "streamt/deploy/checks/json_schema.h"

#include <algorithm>
#include <cmath>

#include "streamt/project/json_document.h"

namespace filedge::deploy {
namespace {

// A schema may refer to itself without reading any deeper into the value.
constexpr int kDeepest = 64;
constexpr size_t kLongestTextToMatch = 2000;

// Whatever the order of an object's keys.
bool is_equal(const Json& left, const Json& right) { return nlohmann::json(left) == nlohmann::json(right); }

size_t characters_in(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

bool is_within(const std::string& keyword, const Json& bound, const Json& value) {
  if (value.is_number()) {
    if (keyword == "minimum") return value >= bound;
    if (keyword == "maximum") return value <= bound;
    if (keyword == "exclusiveMinimum") return value > bound;
    return keyword != "exclusiveMaximum" || value < bound;
  }
  const std::string measure = value.is_string()   ? "Length"
                              : value.is_array()  ? "Items"
                              : value.is_object() ? "Properties"
                                                  : "";
  const Json size = value.is_string() ? characters_in(value.get<std::string>()) : value.size();
  return (keyword != "min" + measure || size >= bound) && (keyword != "max" + measure || size <= bound);
}

}  // namespace

bool has_json_type(const Json& value, const std::string& type) {
  if (type != "integer") return type == value.type_name();
  return value.is_number() && std::floor(value.get<double>()) == value.get<double>();
}

JsonSchema::JsonSchema(const std::string& text, const std::vector<schema::Dependency>& dependencies)
    : root_(project::parse_schema_json(text)) {
  for (const schema::Dependency& other : dependencies)
    dependencies_[other.name] = project::parse_schema_json(other.text);
}

std::optional<JsonSchema::Fault> JsonSchema::check(const Json& value, const Rule& rule) {
  if (rule.schema == false) return Fault{"", "false"};
  if (!rule.schema.is_object() || rule.depth > kDeepest) return std::nullopt;
  for (const auto& [keyword, argument] : rule.schema.items()) {
    if (!holds(keyword, argument, value, rule)) return Fault{"", keyword};
    if (keyword == "$ref" && argument.is_string()) {
      if (auto fault = check_reference(value, argument, rule)) return fault;
    }
  }
  return value.is_object() ? check_properties(value, rule) : std::nullopt;
}

std::optional<JsonSchema::Fault> JsonSchema::check_reference(const Json& value, const std::string& reference,
                                                             const Rule& rule) {
  const size_t hash = std::min(reference.find('#'), reference.size());
  const auto other = dependencies_.find(reference.substr(0, hash));
  if (hash > 0 && other == dependencies_.end()) return std::nullopt;
  const Json& document = hash > 0 ? other->second : rule.document;
  const Json* target =
      hash == reference.size() ? &document : project::find_local_reference(document, reference.substr(hash));
  return target == nullptr ? std::nullopt : check(value, {*target, document, rule.depth + 1});
}

std::optional<JsonSchema::Fault> JsonSchema::check_properties(const Json& object, const Rule& rule) {
  const Json& schema = rule.schema;
  for (const Json& name : schema.value("required", Json())) {
    if (name.is_string() && !object.contains(name.get<std::string>())) return Fault{name, "required"};
  }
  for (const auto& [name, value] : object.items()) {
    if (schema.contains("properties") && schema["properties"].contains(name)) {
      if (auto fault = check(value, rule.inner(schema["properties"][name]))) {
        return Fault{fault->path.empty() ? name : name + "." + fault->path, fault->keyword};
      }
    } else if (schema.contains("additionalProperties") && !schema.contains("patternProperties") &&
               check(value, rule.inner(schema["additionalProperties"]))) {
      return Fault{"", "additionalProperties"};
    }
  }
  return std::nullopt;
}

bool JsonSchema::holds(const std::string& keyword, const Json& argument, const Json& value, const Rule& rule) {
  const auto passes = [&](const Json& schema) { return !check(value, rule.inner(schema)); };
  if (keyword == "type") {
    return std::ranges::any_of(argument,
                               [&](const Json& word) { return word.is_string() && has_json_type(value, word); });
  }
  if (keyword == "enum") return std::ranges::any_of(argument, [&](const Json& item) { return is_equal(item, value); });
  if (keyword == "const") return is_equal(argument, value);
  if (keyword == "allOf") return std::ranges::all_of(argument, passes);
  if (keyword == "anyOf") return std::ranges::any_of(argument, passes);
  if (keyword == "oneOf") return std::ranges::count_if(argument, passes) == 1;
  if (keyword == "not") return !passes(argument);
  if (keyword == "then" || keyword == "else") {
    return !rule.schema.contains("if") || passes(rule.schema["if"]) != (keyword == "then") || passes(argument);
  }
  if (keyword == "items" && value.is_array() && !rule.schema.contains("prefixItems")) {
    return std::ranges::none_of(value, [&](const Json& item) { return check(item, rule.inner(argument)).has_value(); });
  }
  if (keyword == "pattern" && argument.is_string() && value.is_string()) return matches(argument, value);
  return !argument.is_number() || is_within(keyword, argument, value);
}

bool JsonSchema::matches(const std::string& pattern, const std::string& text) {
  if (!patterns_.contains(pattern)) patterns_[pattern] = project::compile_pattern(pattern);
  return !patterns_[pattern] || text.size() > kLongestTextToMatch || patterns_[pattern](text);
}

}  // namespace filedge::deploy
