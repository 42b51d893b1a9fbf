// Checks values against a JSON Schema, of draft 4 to 2020-12. `format` and keywords of no draft only annotate.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "format/regex/regex.h"
#include "streamt/deploy/checks/schema_documents.h"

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
  JsonSchema(const std::string& text, const std::vector<schema::Dependency>& dependencies)
      : documents_(text, dependencies) {}

  // The first fault, if there is one. Throws NotCheckable.
  std::optional<Fault> check(const Json& value);

 private:
  std::optional<Fault> check(const Json& value, const Json& schema);
  std::optional<Fault> check_keywords(const Json& value, const Json& schema);
  std::optional<Fault> check_properties(const Json& object, const Json& schema);
  bool passes(const Json& value, const Json& schema) { return !check(value, schema); }
  bool holds(const std::string& keyword, const Json& value, const Json& schema);
  bool holds_of_array(const std::string& keyword, const Json& array, const Json& schema);
  bool holds_of_object(const std::string& keyword, const Json& object, const Json& schema);
  bool matches(const std::string& pattern, const std::string& text);

  SchemaDocuments documents_;
  std::map<std::string, format::Regex> patterns_;
  int depth_ = 0;
  int64_t steps_ = 0;
};

}  // namespace filedge::deploy
