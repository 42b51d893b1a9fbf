#include <re2/re2.h>

#include <memory>

#include "format/regex/regex.h"

[[gnu::visibility("default")]] void filedge_compile_regex(const std::string& pattern, filedge::format::Regex& regex) {
  const auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  regex.error = compiled->error();
  if (!compiled->ok()) return;
  regex.is_in = [compiled](std::string_view text) { return RE2::PartialMatch(text, *compiled); };
  regex.first_group = [compiled](std::string_view text) -> std::optional<std::string> {
    std::string_view groups[2];
    const int count = compiled->NumberOfCapturingGroups() > 0 ? 2 : 1;
    if (!compiled->Match(text, 0, text.size(), RE2::UNANCHORED, groups, count)) return std::nullopt;
    return std::string(groups[count - 1]);
  };
  regex.replace_all = [compiled](std::string& text, std::string_view with) {
    RE2::GlobalReplace(&text, *compiled, with);
  };
}
