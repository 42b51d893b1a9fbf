// The URLs of pages.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "source/fetch/source.h"

namespace filedge::fetch {

// `url` with these parameters, which replace any of the same name that it has.
std::string with_parameters(const std::string& url, const Pairs& parameters);

// The first value of a parameter, without its escapes.
std::optional<std::string> parameter_in(const std::string& url, const std::string& name);

// The target of the link with this rel in a Link header (RFC 8288).
std::optional<std::string> link_in(std::string_view header, std::string_view relation);

// Where `reference` leads from the page at `base`.
std::string resolve(const std::string& base, const std::string& reference);

}  // namespace filedge::fetch
