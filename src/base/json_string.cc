#include "base/json_string.h"

#include <fmt/format.h>

namespace filedge {

bool append_json_string(std::string_view text, std::string& out, JsonEscapes escapes) {
  constexpr std::string_view kSpecial = "\"\\\n\b\f\r\t";
  constexpr std::string_view kLetters = "\"\\nbfrt";
  unsigned char any_bits = 0;
  size_t plain_from = 0;
  out += '"';
  for (size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    any_bits |= c;
    if (c >= ' ' && c != '"' && c != '\\') continue;
    out.append(text, plain_from, i - plain_from);
    const size_t special = kSpecial.substr(0, escapes == JsonEscapes::kAllLetters ? kSpecial.size() : 3).find(text[i]);
    out += special == std::string_view::npos ? fmt::format("\\u{:04x}", c) : std::string{'\\', kLetters[special]};
    plain_from = i + 1;
  }
  out.append(text, plain_from);
  out += '"';
  return any_bits < 0x80;
}

}  // namespace filedge
