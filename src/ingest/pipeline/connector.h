// The `connector:` block.
#pragma once

#include <map>
#include <string>

#include "base/error.h"

namespace filedge::dest {
struct Kind;
}

namespace filedge::pipeline {

struct Connector {
  const dest::Kind* kind = nullptr;
  std::map<std::string, std::string> options;  // by their keys, as written
  Location location;
};

}  // namespace filedge::pipeline
