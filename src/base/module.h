// Parts of a program that are loaded on first use, since their libraries would slow every start.
#pragma once

#include <string_view>

namespace filedge {

// The symbol of lib/filedge-NAME.so, beside the program's folder. Throws ConfigError if it is not there.
// A module is never unloaded: its exceptions and threads may outlive a call.
void* find_in_module(std::string_view name, const char* symbol);

template <typename Function>
Function* load_from_module(std::string_view name, const char* symbol) {
  return reinterpret_cast<Function*>(find_in_module(name, symbol));
}

}  // namespace filedge
