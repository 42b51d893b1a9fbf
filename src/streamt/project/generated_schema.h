#pragma once

#include <string>
#include <string_view>

#include "streamt/project/source.h"

namespace filedge::project {

// The schema of a source's columns, in its format.
std::string generate_schema(const Source& source);

// `name` with '_' for each character outside A-Za-z0-9_, and before a leading digit.
std::string identifier_for(std::string_view name);

}  // namespace filedge::project
