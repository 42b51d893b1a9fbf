// JSON as text. Numbers keep their digits, and strings their escapes.
#pragma once

#include <string>
#include <string_view>

namespace filedge::format {

// The end of the number that starts at `at`, or null if none does.
[[gnu::always_inline]] inline const char* pass_json_number(const char* at, const char* end) {
  const auto skip = [&](char c) {
    if (at == end || *at != c) return false;
    ++at;
    return true;
  };
  const auto skip_digits = [&] {
    const char* start = at;
    while (at != end && *at >= '0' && *at <= '9') ++at;
    return at != start;
  };
  skip('-');
  if (!skip('0') && !skip_digits()) return nullptr;
  if (skip('.') && !skip_digits()) return nullptr;
  if (!skip('e') && !skip('E')) return at;
  if (!skip('+')) skip('-');
  return skip_digits() ? at : nullptr;
}

// Appends valid JSON without the spaces between its tokens.
void append_compact_json(std::string_view json, std::string& out);

}  // namespace filedge::format
