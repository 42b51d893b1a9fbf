// Keeping credentials out of files and output.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace filedge {

// A URL, or a libpq "key=value" string, with its passwords and tokens replaced by "***".
std::string redact_url(std::string_view url);

// The variable's value; an empty one counts as unset.
std::optional<std::string> environment_variable(const std::string& name);

// True for "env:NAME" and "secrets:/PATH".
bool is_secret_reference(std::string_view text);

// What a reference stands for: the variable's value, or the file's bytes less one final line feed.
// A path that starts with ./ or ../ is from the folder of the file that holds it.
// Throws ConfigError, which never repeats text that is not a reference.
std::string resolve_secret(std::string_view reference, const Location& where);

}  // namespace filedge
