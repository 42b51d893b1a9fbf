// Numbers as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "format/rows/batch.h"

namespace filedge::rows {

// Rewrites trimmed text, read with this decimal mark, as [-]digits[.digits][e[-]digits], in which the digits on
// one side of the point may be missing. Returns false if it is no number that way.
bool to_plain_number(std::string_view text, char decimal_mark, std::string& plain);

// Likewise for a mainframe's number: digits, with a sign before or after them or, if it is overpunched, in the first or
// last. `coding` says where its point is.
bool decode_number(std::string_view text, const pipeline::Coding& coding, std::string& plain);

// With which decimal marks a text is a number.
enum class NumberReadings {
  kNone,
  kSame,       // 12, 1 234
  kPointOnly,  // 1.5, 1,234,567
  kCommaOnly,  // 1,5, 1.234.567
  kEither,     // 1.250, 2,375: a different number with each
};
NumberReadings readings_of(std::string_view text, std::string& scratch);

// A plain number times ten to the `scale`. Unless it is rounded, it is cut towards zero, and then may not be exact.
struct ScaledNumber {
  Int128 digits = 0;
  bool overflows = false;  // 38 digits
  bool is_exact = true;
};
ScaledNumber scale_number(std::string_view plain, int scale, pipeline::Rounding rounding = pipeline::Rounding::kRefuse);

// Correctly rounded. Nothing if it is too large for a double.
std::optional<double> to_double(std::string_view plain);

// NaN, inf or Infinity, in any case, with any sign.
std::optional<double> parse_non_finite(std::string_view text);

}  // namespace filedge::rows
