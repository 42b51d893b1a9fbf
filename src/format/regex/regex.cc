#include "format/regex/regex.h"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "base/module.h"
#include "base/text.h"

namespace filedge::format {

Regex compile_regex(const std::string& pattern) {
  static auto* const compile = load_from_module<decltype(filedge_compile_regex)>("regex", "filedge_compile_regex");
  Regex regex;
  compile(pattern, regex);
  return regex;
}

const Regex& compile_regex(const std::string& pattern, const Location& where) {
  static std::mutex mutex;
  static std::map<std::string, Regex> compiled;
  const std::scoped_lock lock(mutex);
  if (const auto found = compiled.find(pattern); found != compiled.end()) return found->second;
  Regex regex = compile_regex(pattern);
  if (regex.is_in) return compiled[pattern] = std::move(regex);
  throw ConfigError(where, fmt::format("{} is not a regular expression in RE2's syntax: {}.", quote(pattern),
                                       printable(regex.error)));
}

}  // namespace filedge::format
