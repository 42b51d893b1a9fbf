// A table that a pipeline loads from a source.
#pragma once

#include <string>
#include <vector>

namespace filedge::project {

struct LandedColumn {
  std::string name;
  std::string type;
  std::string path;        // into the landed line
  std::string protection;  // "hashed", "encrypted" or empty
};

struct LandedTable {
  std::string name;
  std::string source;
  std::string pipeline;  // the path of its pipeline.yaml
  std::vector<LandedColumn> columns;
};

}  // namespace filedge::project
