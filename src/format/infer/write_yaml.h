// An Inference as the text of a pipeline.yaml.
#pragma once

#include <string>

#include "dest/kinds.h"
#include "format/infer/infer.h"

namespace filedge::infer {

// The `columns:` block, after any settings that it depends on, such as header: false.
std::string columns_yaml(const Inference& inference);

struct Target {
  std::string table;
  const dest::Kind* destination = nullptr;
  std::string folder;  // of a database that is a file, from where `run` is run; empty for that very folder
};

// A whole pipeline.yaml, which loads Files like `path`. Throws ConfigError if the table would be too wide.
std::string pipeline_yaml(const Inference& inference, const std::string& path, const Target& target);

// The keys of its entry in pipeline-registry.yaml, one on each line.
std::string registry_entry_yaml(const std::vector<std::pair<std::string, std::string>>& keys);

// "high", or "low: " and the reason.
std::string to_string(const Note& note);

}  // namespace filedge::infer
