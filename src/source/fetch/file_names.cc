#include "source/fetch/file_names.h"

#include <fmt/format.h>

#include <cctype>

namespace filedge::fetch {

std::string name_part(const std::optional<std::string>& text) {
  constexpr size_t kLongest = 48;  // leaves room for the other parts within 255 bytes
  std::string part;
  bool in_unsafe_run = false;
  for (const char c : text.value_or("none")) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_safe = (byte < 0x80 && std::isalnum(byte) != 0) || c == '.' || c == '_' || c == '-';
    if (is_safe || !in_unsafe_run) part += is_safe ? c : '-';
    in_unsafe_run = !is_safe;
  }
  return part.substr(0, kLongest);
}

// The loader passes over names that start with a dot.
std::string name_prefix(const landing::Source& source) {
  return (source.name.starts_with('.') ? "_" : "") + name_part(source.name);
}

landing::FileName file_name(const landing::Source& source, const std::optional<std::string>& from,
                            const std::optional<std::string>& to, const std::string& time) {
  return {fmt::format("{}-{}-{}-{}", name_prefix(source), name_part(from), name_part(to), name_part(time)),
          source.gzip ? ".ndjson.gz" : ".ndjson"};
}

}  // namespace filedge::fetch
