#include "format/rows/digest/exact_number.h"

#include <fmt/format.h>

#include <utility>

#include "base/text.h"

namespace filedge::rows {

std::optional<ExactNumber> ExactNumber::parse(std::string_view text) {
  ExactNumber number{.is_negative = text.starts_with('-')};
  text.remove_prefix(number.is_negative ? 1 : 0);
  if (const size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const auto exponent = number_from<int32_t>(text.substr(mark + (text.substr(mark + 1).starts_with('+') ? 2 : 1)));
    if (!exponent) return std::nullopt;
    number.exponent = *exponent;
    text = text.substr(0, mark);
  }
  bool is_fraction = false;
  for (const char c : text) {
    if (c == '.' && !std::exchange(is_fraction, true)) continue;
    if (c < '0' || c > '9') return std::nullopt;
    if (c != '0' || !number.digits.empty()) number.digits += c;
    number.exponent -= is_fraction ? 1 : 0;
  }
  if (text.empty() || text == ".") return std::nullopt;
  for (; number.digits.ends_with('0'); ++number.exponent) number.digits.pop_back();
  return number.digits.empty() ? ExactNumber() : number;
}

std::optional<Int128> ExactNumber::scaled(int scale) const {
  constexpr int64_t kMostDigits = 38;
  const int64_t zeros = exponent + scale;
  if (zeros < 0 || std::ssize(digits) + zeros > kMostDigits) return std::nullopt;
  Int128 value = 0;
  for (const char c : digits) value = value * 10 + (c - '0');
  for (int64_t i = 0; i < zeros; ++i) value *= 10;
  return is_negative ? -value : value;
}

std::string ExactNumber::to_string() const {
  return digits.empty() ? "0" : fmt::format("{}{}e{}", is_negative ? "-" : "", digits, exponent);
}

}  // namespace filedge::rows
