// Reading YAML strictly: one document, no repeated key, and bounded size even with aliases.
#pragma once

#include <string>
#include <string_view>

#include "base/config/node.h"

namespace filedge::config {

// Both throw ConfigError. Aliases and `<<` merge keys are expanded.
Node load_yaml(const std::string& path);
Node parse_yaml(std::string_view text, const std::string& file_name);

}  // namespace filedge::config
