// Offering a schema to a subject of a registry. All of these are POST requests, and throw Unavailable.
#pragma once

#include <string>
#include <vector>

#include "format/schema/registry.h"

namespace filedge::schema {

// Whether some version of the subject is this schema. Changes nothing.
bool is_registered(Registry& registry, const std::string& subject, const Schema& schema);

// Why the subject's compatibility setting would refuse the schema; empty if it would not. Changes nothing.
std::vector<std::string> incompatibilities(Registry& registry, const std::string& subject, const Schema& schema);

// Adds a version, unless the subject has this schema already. Throws BadSchema if the registry refuses it.
void register_schema(Registry& registry, const std::string& subject, const Schema& schema);

}  // namespace filedge::schema
