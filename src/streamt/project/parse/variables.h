// ${NAME} and ${NAME:-fallback}.
#pragma once

#include <map>
#include <string>

#include "base/config/node.h"
#include "streamt/project/diagnostics.h"

namespace filedge::project {

class Variables {
 public:
  // Adds the NAME=value lines of a file, if it exists, over those read before. The process's own win over all.
  void read_file(const std::string& path, Diagnostics& diagnostics);
  // Fills in every scalar at or below `node`. False if a variable was not set.
  bool expand(config::Node& node, Diagnostics& diagnostics) const;

 private:
  const char* find(const std::string& name) const;

  std::map<std::string, std::string> values_;
};

}  // namespace filedge::project
