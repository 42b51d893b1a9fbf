#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace filedge::infer {

// A delimiter that `run` does not look for, such as ~|~, ¦ or a space, if the first line of `text` and most of the
// others leave no doubt of it.
std::optional<std::string> find_unusual_delimiter(std::string_view text);

// Whether most lines have runs of spaces between their values, and no usual delimiter.
bool is_aligned_by_spaces(std::string_view text);

}  // namespace filedge::infer
