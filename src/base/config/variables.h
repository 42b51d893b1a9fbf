// ${NAME} in the values of a settings file. ${NAME:-TEXT} has a default, and $${ is the text ${.
// A variable may hold a secret, so an expanded scalar keeps in its `children` what messages must show in its place.
#pragma once

#include <string>
#include <string_view>

#include "base/config/node.h"

namespace filedge::config {

// Expands each scalar in `node`, once. Throws ConfigError for a variable that is unset or empty, and has no default.
Node with_variables(Node node);
Node load_with_variables(const std::string& path);

// The value that expands to `text`.
std::string escape_variables(std::string_view text);

// A scalar before it was expanded.
const std::string& as_written(const Node& scalar);
// `text` with ${NAME} in place of the value of each variable in `node`, unless that is too short to be a secret.
std::string hide_variables(const Node& node, std::string text);

}  // namespace filedge::config
