// A JSON Schema with those that it refers to, and where each "$ref" leads.
#pragma once

#include <deque>
#include <map>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/json.h"
#include "format/schema/schema.h"

namespace filedge::deploy {

// No verdict can be given. The text is a clause.
class NotCheckable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class SchemaDocuments {
 public:
  // Throws schema::BadSchema.
  SchemaDocuments(const std::string& text, const std::vector<schema::Dependency>& dependencies);
  SchemaDocuments(const SchemaDocuments&) = delete;
  SchemaDocuments& operator=(const SchemaDocuments&) = delete;

  const Json& root() const { return documents_.front(); }
  // Up to draft 7, a schema with "$ref" is nothing but that.
  bool heeds_siblings_of_references() const { return is_after_draft_7_; }
  // For a schema in them that has "$ref". Throws NotCheckable.
  const Json& target_of(const Json& schema) const;

 private:
  void index(const Json& node, std::string base, bool is_schema);

  std::deque<Json> documents_;
  bool is_after_draft_7_ = false;
  std::map<std::string, const Json*> by_uri_;
  std::unordered_map<const Json*, std::string> references_;  // as absolute as they can be made
};

}  // namespace filedge::deploy
