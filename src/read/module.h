// Parts of the reader that are loaded on first use, since their libraries would slow every start.
#pragma once

#include <string>

namespace filedge::read {

// The function `symbol` of lib/filedge-NAME.so, beside the program's folder. Throws ConfigError if it is not there.
// A module is never unloaded: its exceptions may outlive what it made.
void* load_from_module(const std::string& name, const char* symbol);

}  // namespace filedge::read
