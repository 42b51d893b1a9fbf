// Something outside the project that reads its streams.
#pragma once

#include <string>
#include <vector>

#include "streamt/project/stream.h"

namespace filedge::project {

struct Exposure {
  std::string name;
  std::string type;
  std::string owner;
  std::string description;
  std::string consumer_group;
  std::vector<std::string> reads;  // the names of sources and models
  std::vector<Column> columns;     // that it needs of them; with none, it may need any
  Location location;
};

}  // namespace filedge::project
