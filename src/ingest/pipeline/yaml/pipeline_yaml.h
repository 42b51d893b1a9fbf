// Reading pipeline.yaml.
#pragma once

#include <string>
#include <string_view>

#include "ingest/pipeline/pipeline.h"

namespace filedge::pipeline {

// Both throw ConfigError with the file and line. Neither reads a secret or opens a database.
Pipeline load_pipeline(const std::string& path);
Pipeline parse_pipeline(std::string_view yaml, const std::string& file_name);

}  // namespace filedge::pipeline
