// NAME-FROM-TO-TIME.ndjson, as Python Filedge spells it.
#pragma once

#include <optional>
#include <string>

#include "source/landing/staging.h"

namespace filedge::fetch {

// One part of a name: each run of unsafe characters becomes a hyphen, and no value becomes "none".
std::string name_part(const std::optional<std::string>& text);

// What the name of each of the source's Files starts with.
std::string name_prefix(const landing::Source& source);

landing::FileName file_name(const landing::Source& source, const std::optional<std::string>& from,
                            const std::optional<std::string>& to, const std::string& time);

}  // namespace filedge::fetch
