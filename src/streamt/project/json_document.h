// JSON that others wrote.
#pragma once

#include <string>
#include <string_view>

#include "base/json.h"

namespace filedge::project {

// Throws schema::BadSchema, also for a document nested so deeply that walking it would be unsafe.
Json parse_schema_json(std::string_view text);

// What a "$ref" such as "#/$defs/price" points at. Null for one that leaves the document or leads nowhere.
const Json* find_local_reference(const Json& root, const std::string& reference);

}  // namespace filedge::project
