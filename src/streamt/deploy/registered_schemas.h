// Sources against what the registry holds for them. Only GET requests are made.
#pragma once

#include <optional>
#include <vector>

#include "streamt/deploy/services.h"
#include "streamt/project/project.h"

namespace filedge::deploy {

struct RegisteredSchema {
  schema::SubjectVersion version;
  std::vector<schema::Dependency> dependencies;
  std::vector<project::Column> fields;
};

// The version that the source selects. Throws project::Refusal if it, or something that it refers to, is missing or
// cannot be parsed, or if it is not of the declared format.
RegisteredSchema fetch_schema(schema::Registry& registry, const project::Source& source);

// For `validate --check-schemas`. Returns how many subjects passed.
size_t check_schemas(const project::Project& project, Services& services, project::Diagnostics& diagnostics);

// Gives a source that refers to the registry its format, and the columns and types that it leaves open.
void complete_from(const RegisteredSchema& registered, project::Source& source);

// Does that for each source that a Flink job will read: Flink must be told the types as they were written.
void complete_job_inputs(project::Project& project, Services& services, project::Diagnostics& diagnostics);

}  // namespace filedge::deploy
