#include "base/config/yaml_text.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

#include "base/text.h"

namespace filedge::config {
namespace {

bool needs_quotes(std::string_view text) {
  constexpr std::string_view kKeywords[] = {"true", "false", "yes", "no", "on", "off", "y", "n", "null"};
  const std::string lower = ascii_lower(text);
  return lower.empty() || lower[0] < '_' || std::ranges::count(kKeywords, lower) > 0 ||
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-/") != std::string::npos;
}

}  // namespace

std::string yaml_text(std::string_view text) {
  if (!needs_quotes(text)) return std::string(text);
  std::string quoted = "\"";
  while (!text.empty()) {
    int32_t c = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &c);
    const std::string_view character = text.substr(0, size > 0 ? size : 1);
    text.remove_prefix(character.size());
    if (size <= 0) c = 0xFFFD;
    if (size <= 0 || (c != ' ' && utf8proc_category(c) >= UTF8PROC_CATEGORY_ZS) ||
        utf8proc_category(c) == UTF8PROC_CATEGORY_CN) {
      quoted += c > 0xFFFF ? fmt::format("\\U{:08X}", c) : fmt::format("\\u{:04X}", c);
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += character;
    }
  }
  return quoted + '"';
}

}  // namespace filedge::config
