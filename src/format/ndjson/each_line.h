#pragma once

#include <functional>
#include <string_view>

#include "store/input.h"

namespace filedge::format {

// The lines of NDJSON, unpacked and in UTF-8, blank ones too. Each is padded, and lasts for the call. Throws DataError.
void for_each_line(const store::Input& input, const std::function<void(std::string_view)>& take);

}  // namespace filedge::format
