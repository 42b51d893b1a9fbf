#pragma once

#include <string>
#include <string_view>

namespace filedge::config {

// Reads back as the same string in any YAML reader, also inside brackets, and shows no control character raw.
std::string yaml_text(std::string_view text);

}  // namespace filedge::config
