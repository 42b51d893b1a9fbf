#include "format/rows/decimal_text.h"

#include <fmt/compile.h>

#include <algorithm>

namespace filedge::rows {

char* write_decimal(char* out, Int128 digits, int scale) {
  if (digits < 0) *out++ = '-';
  const auto magnitude = static_cast<unsigned __int128>(digits < 0 ? -digits : digits);
  char text[kMaxDecimalChars];
  char* end = fmt::format_to(text, FMT_COMPILE("{}"), magnitude);
  const int after_point = std::min(scale, static_cast<int>(end - text));
  char* point = end - after_point;

  out = point == text ? std::fill_n(out, 1, '0') : std::copy(text, point, out);
  if (scale == 0) return out;
  *out++ = '.';
  return std::copy(point, end, std::fill_n(out, scale - after_point, '0'));
}

}  // namespace filedge::rows
