// What the words in a column's name, or in its cells, say about it.
#pragma once

#include <string_view>

namespace filedge::infer {

bool names_money(std::string_view name);
// Digits that name something, and are not a quantity: zip and account_no, but not account_balance.
bool names_identifier(std::string_view name);
bool names_version(std::string_view name);

// A name that many headers have, such as id or status.
bool is_usual_name(std::string_view text);

// What programs write for no value, such as NA.
bool is_null_marker(std::string_view text);
// What people write, such as "unknown" or a dash. It may mean more than no value.
bool is_placeholder(std::string_view text);

}  // namespace filedge::infer
