#include "format/regex/regex.h"

#include "base/module.h"

namespace filedge::format {

Regex compile_regex(const std::string& pattern) {
  static auto* const compile = load_from_module<decltype(filedge_compile_regex)>("regex", "filedge_compile_regex");
  Regex regex;
  compile(pattern, regex);
  return regex;
}

}  // namespace filedge::format
