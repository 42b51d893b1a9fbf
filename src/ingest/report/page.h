// The page itself, from the files in web/.
#pragma once

#include <string>
#include <string_view>

namespace filedge::report {

// With `data`, a run of blocks, the page reads from those. Without, it asks the server that it came from.
std::string page_html(std::string_view data = "");

// JSON as an inert element: deflated and in base64, so that no text can end it, and only what is looked at is unpacked.
std::string data_block(std::string_view id, std::string_view json);

}  // namespace filedge::report
