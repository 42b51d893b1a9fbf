// From declarations to the resources that they call for.
#pragma once

#include <string>
#include <vector>

#include "streamt/project/project.h"

namespace filedge::project {

// In the order in which they are applied.
enum class ResourceKind { kSchema, kTopic, kJob };

// "schema", "topic" and "flink_job".
const std::vector<std::string>& resource_kind_names();
const std::string& name_of(ResourceKind kind);

struct Artifact {
  ResourceKind kind = ResourceKind::kSchema;
  const Source* source = nullptr;  // for a schema
  const Model* model = nullptr;    // for a topic or a job
  std::string physical_name;       // the subject, the topic or the job's name
  std::string text;                // the schema, the topic's settings or the job's SQL; never a secret

  const Stream& stream() const { return source != nullptr ? static_cast<const Stream&>(*source) : *model; }
  // "sha256:…"
  std::string checksum() const;
};

// Schemas, then topics, then jobs. They point into `project`, whose columns must be worked out with no error.
std::vector<Artifact> compile(const Project& project, Diagnostics& diagnostics);

struct GeneratedFile {
  std::string path;  // within the output folder
  std::string contents;
};

// The same project always gives the same bytes.
std::vector<GeneratedFile> generated_files(const Project& project, const std::vector<Artifact>& artifacts);

// Also removes what an earlier call wrote and this one does not, but no other file. Throws FileError.
void write_generated_files(const std::string& folder, const std::vector<GeneratedFile>& files);

}  // namespace filedge::project
