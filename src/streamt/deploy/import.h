// Declaring the topics of a cluster as external sources.
#pragma once

#include <string>
#include <vector>

#include "streamt/deploy/services.h"
#include "streamt/project/project.h"

namespace filedge::deploy {

struct ImportOptions {
  std::vector<std::string> include;  // shell patterns; none for every topic
  std::vector<std::string> exclude;
  bool with_schemas = true;
};

struct DiscoveredTopic {
  std::string topic;
  std::string name;  // of its source or model
  bool already_declared = false;
};

struct Import {
  std::vector<DiscoveredTopic> topics;  // in order of name
  std::vector<project::Source> sources;
};

// Only reads. A name that is taken is an error; trouble with the registry is a warning.
Import discover(const project::Project& project, Services& services, const ImportOptions& options,
                project::Diagnostics& diagnostics);

// A file for sources/.
std::string to_yaml(const std::vector<project::Source>& sources);

}  // namespace filedge::deploy
