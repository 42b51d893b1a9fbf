#pragma once

#include <string_view>

namespace filedge::report {

// Whether a file that starts so is a page that export_site made, in this release or an earlier one.
bool is_export(std::string_view start);

}  // namespace filedge::report
