#pragma once

#include <string>
#include <string_view>

namespace filedge {

// Which control characters get a letter, as in \n, and not a number. Hashes rest on both spellings, so neither changes.
enum class JsonEscapes { kAllLetters, kOnlyNewLine };

// Appends UTF-8 text as a JSON string, quotes included. Returns whether it was all ASCII.
bool append_json_string(std::string_view text, std::string& out, JsonEscapes escapes = JsonEscapes::kAllLetters);

}  // namespace filedge
