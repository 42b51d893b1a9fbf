// What spreadsheets and accountants put around a value.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace filedge::rows {

// Trimmed, and without what keeps a spreadsheet from reading it as a number or formula: ="007", or '-5.
std::string_view unguarded(std::string_view text);

struct Undressed {
  std::string number;         // for to_plain_number, which judges it: the digits, after a minus if it is negative
  std::string_view currency;  // within the text
  bool is_percent = false;
};

// Takes off the guard, a currency or percent sign, and a sign in any place: (5), 5-, -$5, $-5, ($ 5), 5 €, USD 5, 5 %.
// Nothing if anything else stands around the digits, or if there are two signs.
std::optional<Undressed> undress_number(std::string_view text);

}  // namespace filedge::rows
