// Regular expressions, by RE2. It is in a module, since it brings some forty libraries.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace filedge::format {

struct Regex {
  // Whether it matches anywhere, in time that is linear in the text. Safe from several threads.
  std::function<bool(std::string_view text)> is_in;
  // Of the first match; nothing if there is none. A pattern without a group gives all of the match.
  std::function<std::optional<std::string>(std::string_view text)> first_group;
  // `with` may name a group, as \1.
  std::function<void(std::string& text, std::string_view with)> replace_all;
  std::string error;  // in their place, for a pattern that is not valid
};

// Throws ConfigError if the module is not there.
Regex compile_regex(const std::string& pattern);
// Likewise, and if the pattern, which is written there, is not valid. It lasts as long as the process.
const Regex& compile_regex(const std::string& pattern, const Location& where);

}  // namespace filedge::format

// All that the module exports.
extern "C" void filedge_compile_regex(const std::string& pattern, filedge::format::Regex& regex);
