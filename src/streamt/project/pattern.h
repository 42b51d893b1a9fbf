#pragma once

#include <functional>
#include <string>

namespace filedge::project {

// Whether a regular expression (ECMAScript) occurs in a text. Matching recurses, so keep to a few thousand bytes.
using Pattern = std::function<bool(const std::string&)>;

// Empty if `pattern` is not a regular expression.
Pattern compile_pattern(const std::string& pattern);

}  // namespace filedge::project
