// Messages against the schema and the columns of their source.
#pragma once

#include <optional>
#include <vector>

#include "streamt/deploy/checks/sample.h"
#include "streamt/deploy/registered_schemas.h"

namespace filedge::deploy {

// Whether the source promises anything about its messages.
bool has_contract(const project::Source& source);

// `registered` is the schema that the source refers to, if it does.
std::vector<Violation> check_contract(const project::Source& source, const std::optional<RegisteredSchema>& registered,
                                      const std::vector<Row>& rows, Services& services);

// In quotes: what newer Avro or Protobuf messages have besides the fields of that schema.
std::vector<std::string> added_fields(const project::Source& source, const std::optional<RegisteredSchema>& registered,
                                      const std::vector<Row>& rows);

}  // namespace filedge::deploy
