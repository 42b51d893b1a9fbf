// The pipelines that load a project's sources into tables.
#pragma once

#include <string>
#include <vector>

#include "streamt/project/landed_table.h"
#include "streamt/project/project.h"

namespace filedge::streamt {

constexpr const char* kPipelinesFolder = "pipelines";
constexpr const char* kPipelineFile = "pipeline.yaml";

// Each pipelines/*/pipeline.yaml, in order of name.
std::vector<std::string> pipeline_files_in(const std::string& project_folder);

// Those of the project and of `more_paths` that name a source of this project. One that cannot be read is
// a warning. One that breaks its contract is included: the lineage is how one finds where a sensitive column goes.
std::vector<project::LandedTable> find_tables(const project::Project& project,
                                              const std::vector<std::string>& more_paths,
                                              project::Diagnostics& diagnostics);

}  // namespace filedge::streamt
