// All that a project declares, for `list` and `show`.
#pragma once

#include "invocation.h"

namespace filedge::streamt {

// One object for each source, model, test, exposure and table, which starts with its `kind` and `name`.
Json catalog_of(Invocation& run);

// A value of such an object, for people: on one line, and empty for none.
std::string in_words(const Json& value);

}  // namespace filedge::streamt
