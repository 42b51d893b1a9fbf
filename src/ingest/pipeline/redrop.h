// The names by which quarantined rows leave a pipeline and come back to it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ingest/pipeline/pipeline.h"

namespace filedge::pipeline {

constexpr std::string_view kSidecarSuffix = ".quarantine.ndjson";
constexpr std::string_view kReplacedSuffix = ".replaced";  // after the name of a sidecar that is out of date
constexpr std::string_view kRedropSuffix = ".redrop.ndjson";

// All three are false, or empty, for a pipeline without quarantine.
bool is_sidecar(const Pipeline& pipeline, std::string_view path);
// Then it is read as NDJSON, whatever the pipeline's format.
bool is_redrop(const Pipeline& pipeline, std::string_view path);
// For a redrop File, the paths that its original may have had. It is taken if one of them would be, so that
// pipelines which share a directory each get their own.
std::vector<std::string> paths_before_redrop(const Pipeline& pipeline, std::string_view path,
                                             std::vector<std::string> extensions);

}  // namespace filedge::pipeline
