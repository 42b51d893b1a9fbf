// The fields of JSON messages that have no schema in a registry, typed as project::decoded_columns_of would.
#pragma once

#include <vector>

#include "base/json.h"
#include "streamt/project/stream.h"

namespace filedge::deploy {

// Of a struct in Kafka Connect's `schema` wrapper.
std::vector<project::Column> fields_in_wrapper(const Json& schema);

// Adds what an object's values show. A field that has been only null so far has no type, and one whose text has been
// base64 is BYTES.
void add_fields_of(const Json& object, std::vector<project::Column>& fields);

}  // namespace filedge::deploy
