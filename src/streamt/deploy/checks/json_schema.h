// Checks values against a JSON Schema. Keywords that it does not know hold for every value.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "format/schema/schema.h"
#include "streamt/project/pattern.h"

namespace filedge::deploy {

// `type` is a word of JSON Schema, such as "integer".
bool has_json_type(const Json& value, const std::string& type);

class JsonSchema {
 public:
  // Made only of the schema's own words, never the value's.
  struct Fault {
    std::string path;  // of properties, joined by dots
    std::string keyword;
  };

  // Throws schema::BadSchema.
  JsonSchema(const std::string& text, const std::vector<schema::Dependency>& dependencies);

  // The first fault, if there is one.
  std::optional<Fault> check(const Json& value) { return check(value, {root_, root_, 0}); }

 private:
  struct Rule {
    const Json& schema;
    const Json& document;
    int depth;

    Rule inner(const Json& part) const { return {part, document, depth + 1}; }
  };

  std::optional<Fault> check(const Json& value, const Rule& rule);
  std::optional<Fault> check_reference(const Json& value, const std::string& reference, const Rule& rule);
  std::optional<Fault> check_properties(const Json& object, const Rule& rule);
  bool holds(const std::string& keyword, const Json& argument, const Json& value, const Rule& rule);
  bool matches(const std::string& pattern, const std::string& text);

  Json root_;
  std::map<std::string, Json> dependencies_;
  std::map<std::string, project::Pattern> patterns_;
};

}  // namespace filedge::deploy
