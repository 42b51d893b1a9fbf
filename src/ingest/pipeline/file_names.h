// The endings of a File's name that say how it is wrapped, and not which File it is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace filedge::pipeline {

// The name under which a later delivery lands beside the first, from number 2: a.csv.version-2.
std::string versioned_name(std::string_view name, int64_t number);
// The name as it was delivered, and that number, which is 1 if it has none.
std::string_view without_version(std::string_view path);
int64_t version_of(std::string_view path);

// Also without .pgp, .gpg or .asc, in any letter case.
std::string_view without_pgp_suffix(std::string_view path);
inline bool has_pgp_suffix(std::string_view path) { return without_pgp_suffix(path) != without_version(path); }

}  // namespace filedge::pipeline
