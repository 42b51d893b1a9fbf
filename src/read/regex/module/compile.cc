#include <re2/re2.h>

#include <memory>

#include "read/regex/regex.h"

[[gnu::visibility("default")]] void filedge_compile_regex(const std::string& pattern, filedge::read::Regex& regex) {
  const auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  regex.error = compiled->error();
  if (compiled->ok()) regex.is_in = [compiled](std::string_view text) { return RE2::PartialMatch(text, *compiled); };
}
