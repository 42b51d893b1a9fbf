// What each type of source knows about its API.
#pragma once

#include "source/fetch/source.h"

namespace filedge::fetch {

struct Preset {
  std::vector<std::string> keys;  // beyond those of every API Source
  // Reads those of its keys that are its alone, and sets the defaults of the rest.
  void (*apply)(const config::Node& entry, ApiSource& source);
  // Once all keys are read, sees to it that the API leaves nothing out, unless the query says which records it wants.
  void (*complete)(ApiSource& source) = nullptr;
};

// A type that has no preset is a label for a plain HTTP source.
Preset preset_for(const std::string& type);

}  // namespace filedge::fetch
