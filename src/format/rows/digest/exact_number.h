// A written number, whatever its spelling: 1.50, 15e-1 and 0.15E+1 are equal.
#pragma once

#include <optional>
#include <string>

#include "format/rows/batch.h"

namespace filedge::rows {

struct ExactNumber {
  bool is_negative = false;
  std::string digits;  // with no zero at either end, so none for 0
  int64_t exponent = 0;

  static std::optional<ExactNumber> parse(std::string_view text);

  // Times ten to the `scale`. Nothing unless that is whole, and has at most 38 digits.
  std::optional<Int128> scaled(int scale) const;
  // "-15e-1", or "0".
  std::string to_string() const;
};

}  // namespace filedge::rows
