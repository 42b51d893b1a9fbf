// Adding a pipeline to pipeline-registry.yaml, whose other lines stay as they were written.
#pragma once

#include <string>

#include "base/file.h"

namespace filedge::pipeline {

class Registration {
 public:
  // `entry` is the YAML of one pipeline: a key on each line. Writes nothing, but makes others wait until it is
  // destroyed. Throws ConfigError if the registry is bad, or would be.
  Registration(const std::string& workspace, const std::string& id, const std::string& entry);

  const std::string& path() const { return path_; }
  void write() const;

 private:
  File lock_;
  std::string path_;
  std::string text_;
};

}  // namespace filedge::pipeline
