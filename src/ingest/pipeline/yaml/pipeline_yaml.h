// Reading pipeline.yaml.
#pragma once

#include <string>
#include <string_view>

#include "ingest/pipeline/pipeline.h"

namespace filedge::pipeline {

// Both throw ConfigError with the file and line. Neither reads a secret or opens a database.
Pipeline load_pipeline(const std::string& path);
Pipeline parse_pipeline(std::string_view yaml, const std::string& file_name);

// How the pipeline with this Pipeline::text read its Files. Throws ConfigError.
Reading parse_kept_text(const std::string& text);
// Whether that depends on variables, whose values the text does not keep. Throws ConfigError.
bool reads_by_variables(const std::string& text);

}  // namespace filedge::pipeline
