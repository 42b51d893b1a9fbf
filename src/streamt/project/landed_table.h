// A table that a pipeline loads from a source.
#pragma once

#include <string>
#include <vector>

namespace filedge::project {

struct LandedColumn {
  std::string name;
  std::string type;
  std::string path;                // into the landed line
  std::string protection;          // "hashed", "encrypted" or empty
  std::vector<std::string> paths;  // all that it may read there
  bool is_coded = false;           // it says how to read a number or a text as its type
};

struct LandedTable {
  std::string name;
  std::string source;
  std::string pipeline;  // the path of its pipeline.yaml
  std::vector<LandedColumn> columns;
  std::vector<std::string> consumer_groups;  // of the sources.yaml beside it
};

}  // namespace filedge::project
