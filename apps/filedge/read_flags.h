// The flags by which validate, inspect and preview say how to read a File.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "ingest/pipeline/pipeline.h"

namespace filedge::app {

struct ReadFlags {
  std::optional<std::string> format;
  std::optional<std::string> encoding;
  std::optional<std::string> sheet;

  // --format, --encoding and --sheet, which point into this object.
  std::vector<cli::Option> options();

  // Both check the result, and throw ConfigError or UsageError.
  // A pipeline's reading, with the flags that were given in place of its settings.
  pipeline::Reading applied_to(pipeline::Reading reading) const;
  // With no columns.
  pipeline::Reading for_file(const std::string& path) const;

  // Without --format, the File's name or first bytes decide.
  const format::Format* format_of(const std::string& path) const;
};

// The path that a run would see. Unless the File lies in `directory`, which may be empty, file_pattern tells.
std::string path_in_directory(const std::string& file, const std::string& directory,
                              const pipeline::Pipeline& pipeline);

}  // namespace filedge::app
