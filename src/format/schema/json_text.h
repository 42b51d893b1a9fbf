// Spelling values as JSON. These spellings decide the hashes of Files, so they never change.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "format/schema/schema.h"

namespace filedge::schema {

bool is_utf8(std::string_view bytes);

// Throws BadMessage above the limit.
void check_size(size_t json_bytes, size_t limit = kLargestJsonBytes);

// Throws BadMessage unless `text` is UTF-8.
void append_string(std::string& out, std::string_view text);
// As a base64 string.
void append_bytes(std::string& out, std::string_view bytes);
void append_integer(std::string& out, int64_t value);
// The fewest digits that give the value back; "NaN", "Infinity" and "-Infinity" as strings.
void append_real(std::string& out, double value);
void append_real(std::string& out, float value);
// A number with every digit: `unscaled`, big-endian two's complement, over 10^scale. Throws BadMessage when absurd.
void append_decimal(std::string& out, std::string_view unscaled, int64_t scale);

// ISO 8601 strings, with a fraction of 0, 3, 6 or 9 digits. They return false, and write nothing, outside the years
// 1 to 9999 or outside a day.
[[nodiscard]] bool append_date(std::string& out, int64_t days);
[[nodiscard]] bool append_time(std::string& out, int64_t seconds, int64_t nanos);
[[nodiscard]] bool append_timestamp(std::string& out, int64_t seconds, int64_t nanos, bool is_utc);

// Ends a list of items that were each followed by a comma.
inline void close_list(std::string& out, char bracket) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

// 16 bytes as 8-4-4-4-12 hexadecimal digits.
std::string format_uuid(std::string_view bytes);

}  // namespace filedge::schema
