#include "read/regex/regex.h"

#include "read/module.h"

namespace filedge::read {

Regex compile_regex(const std::string& pattern) {
  static auto* const compile =
      reinterpret_cast<decltype(&filedge_compile_regex)>(load_from_module("regex", "filedge_compile_regex"));
  Regex regex;
  compile(pattern, regex);
  return regex;
}

}  // namespace filedge::read
